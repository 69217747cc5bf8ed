import java.io.File;

/** Works in native code: LIBRARY SECONDS TASK..., with that much CPU time for each task. */
public final class Mill {
    private static volatile long sink;
    private static File doomed;

    private Mill() {}

    private static native void grind(long nanoseconds);

    private static native void grindOnThread(long nanoseconds);

    /** Calls {@link #called}. */
    private static native void bounce(long nanoseconds);

    /** Loads a library, calls {@link #plugged}, runs the library and unloads it. */
    private static native void plug(String path, long nanoseconds);

    private static native void takeSignals();

    static void called(long nanoseconds) {
        for (long end = CpuTime.now() + nanoseconds; CpuTime.now() < end;) {
            sink = Busy.hot(sink);
        }
    }

    static void plugged() {
        if (doomed != null && !doomed.delete()) {
            throw new IllegalStateException();
        }
    }

    static void north(String folder, long nanoseconds) {
        plug(folder + "/libnorth.so", nanoseconds);
    }

    static void south(String folder, long nanoseconds) {
        plug(folder + "/libsouth.so", nanoseconds);
    }

    /** The loader gives each library the addresses that the other one had. */
    static void alternate(String folder, long nanoseconds) {
        for (long end = CpuTime.now() + nanoseconds, turn = 0; CpuTime.now() < end; turn++) {
            long length = turn % 10 == 0 ? nanoseconds / 6 : 2_000_000;
            north(folder, length);
            south(folder, length);
        }
    }

    public static void main(String[] args) {
        System.load(args[0]);
        long nanoseconds = (long) (Double.parseDouble(args[1]) * 1e9);
        for (int i = 2; i < args.length; i++) {
            switch (args[i]) {
                case "grind": grind(nanoseconds); break;
                case "thread": grindOnThread(nanoseconds); break;
                case "bounce": bounce(nanoseconds); break;
                case "alternate": alternate(args[++i], nanoseconds); break;
                case "take-signals": takeSignals(); break;
                case "doom": doomed = new File(args[i + 1]); break;
                default: plug(args[i], nanoseconds);
            }
        }
    }
}
