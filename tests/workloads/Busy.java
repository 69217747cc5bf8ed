/** Prints "ready", then keeps a thread in hot() until its input ends or the seconds have passed. */
public final class Busy {
    private static volatile long sink;
    private static volatile boolean done;

    private Busy() {}

    static long hot(long value) {
        for (int i = 0; i < 200_000; i++) {
            value = value * 6364136223846793005L + (value >>> 33) + i;
        }
        return value;
    }

    static void work(long deadline) {
        while (!done && System.nanoTime() < deadline) {
            sink = hot(sink);
            java.util.concurrent.locks.LockSupport.parkNanos(500_000);
        }
    }

    public static void main(String[] args) {
        double seconds = args.length > 0 ? Double.parseDouble(args[0]) : 120;
        if (args.length == 0) {
            Thread reader = new Thread(Busy::awaitEndOfInput, "reader");
            reader.setDaemon(true);
            reader.start();
        }
        System.out.println("ready");
        work(System.nanoTime() + (long) (seconds * 1e9));
        System.out.println("done");
    }

    private static void awaitEndOfInput() {
        try {
            while (System.in.read() >= 0) {
                continue;
            }
        } catch (java.io.IOException e) {
            throw new java.io.UncheckedIOException(e);
        }
        done = true;
    }
}
