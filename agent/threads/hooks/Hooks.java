package sonde.hooks;

/** What the agent adds to java.lang, under the name SondeHooks. */
final class Hooks {
    private static volatile boolean countsExceptions;

    private Hooks() {}

    /** Called by Throwable's constructors. */
    static void created(Throwable throwable) {
        if (countsExceptions) {
            recordException(throwable);
        }
    }

    /** The JVM prints a warning unless one of its own classes asks to rebind a native method. */
    static boolean rebindPark() {
        return rebindParkInC();
    }

    private static native void recordException(Throwable throwable);

    private static native boolean rebindParkInC();
}
