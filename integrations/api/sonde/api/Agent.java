package sonde.api;

import java.nio.charset.StandardCharsets;

/** The agent's native methods. The JVM finds them in its agents, so no library is loaded here. */
final class Agent {
    private static final long RETRY_NANOS = 1_000_000_000L;

    private static volatile boolean linked;
    private static volatile long retryAt = System.nanoTime();

    private Agent() {}

    private static native boolean active();

    private static native byte[] call(byte[] words);

    static native void mark(String name, String thread, long durationNanos);

    /** Looks now, so that an agent which has just attached is found. */
    static boolean isActive() {
        try {
            boolean active = active();
            if (!linked) {
                linked = true;
            }
            return active;
        } catch (UnsatisfiedLinkError e) {
            retryAt = System.nanoTime() + RETRY_NANOS;
            return false;
        }
    }

    /** For hot paths: a look that fails costs an exception, so it is made once a second. */
    static boolean seemsActive() {
        return (linked || System.nanoTime() - retryAt >= 0) && isActive();
    }

    /** Returns the file that the command wrote, or an empty text; null if it did not run. */
    static String run(String command, String... arguments) {
        StringBuilder words = new StringBuilder(command).append('\0');
        for (String argument : arguments) {
            if (argument.indexOf('\0') >= 0) {
                throw new IllegalArgumentException("An option holds a NUL character");
            }
            words.append(argument).append('\0');
        }
        byte[] answer = isActive() ? call(words.toString().getBytes(StandardCharsets.UTF_8)) : null;
        return answer == null ? null : new String(answer, StandardCharsets.UTF_8);
    }
}
