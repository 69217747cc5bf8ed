package sonde.api;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Optional;

/**
 * Steers the Sonde agent from within the application. Any thread may call it.
 *
 * <p>Without an agent every method does nothing, and those that return a result say so. When the
 * agent refuses, it writes the reason to standard error.
 */
public final class Sonde {
    private Sonde() {}

    /** Whether an agent is in this JVM, from launch or attached since. */
    public static boolean isActive() {
        return Agent.isActive();
    }

    /** Starts modes, with options as after -agentpath: {@code start("cpu", "interval=1ms")}. */
    public static boolean start(String... options) {
        return Agent.run("start", options) != null;
    }

    /** Stops these modes, or all. What was recorded stays. */
    public static boolean stop(String... modes) {
        return Agent.run("stop", modes) != null;
    }

    /** Records nothing until {@link #resume}. */
    public static boolean pause() {
        return Agent.run("pause") != null;
    }

    public static boolean resume() {
        return Agent.run("resume") != null;
    }

    /** Forgets what was recorded, and goes on. */
    public static boolean reset() {
        return Agent.run("reset") != null;
    }

    /** Saves what was recorded, and returns the file: a numbered sibling if this one exists. */
    public static Optional<Path> snapshot(Path file) {
        return save("performance", file);
    }

    /** The same, with the heap. */
    public static Optional<Path> memorySnapshot(Path file) {
        return save("memory", file);
    }

    private static Optional<Path> save(String kind, Path file) {
        String pattern = file.toAbsolutePath().toString().replace("%", "%%");
        return Optional.ofNullable(Agent.run("save", kind, pattern)).map(Paths::get);
    }

    /** Names this moment on the timeline. Names are cut at 200 characters. */
    public static void mark(String name) {
        if (Agent.seemsActive()) {
            report(name, 0);
        }
    }

    /** Names the time until the span is closed: {@code try (Span span = Sonde.span("import"))}. */
    public static Span span(String name) {
        return Agent.seemsActive() ? new Span(String.valueOf(name)) : Span.NONE;
    }

    static void report(String name, long durationNanos) {
        Agent.mark(String.valueOf(name), Thread.currentThread().getName(), durationNanos);
    }
}
