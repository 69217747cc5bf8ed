/** A virtual thread works for the given seconds below 100 calls, most of which stay in the heap. */
public final class Resumed {
    private static volatile long sink;

    private Resumed() {}

    static void bottom(long nanoseconds) {
        for (long done = 0; done < nanoseconds; done += 1_000_000) {
            Thread.yield();
            for (int i = 0; i < 3; i++) {
                sink = Busy.hot(sink);
            }
        }
    }

    static long descend(int depth, long nanoseconds, long first, long second, long third, long fourth,
            long fifth) {
        if (depth == 0) {
            bottom(nanoseconds);
            return first;
        }
        if (depth == 50 && nanoseconds > 0) {
            Thread.yield();
            System.gc();
        }
        return descend(depth - 1, nanoseconds, second, third, fourth, fifth, first) + 1;
    }

    static void measured(long nanoseconds) {
        sink = descend(99, nanoseconds, 1, 2, 3, 4, 5);
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 2000; i++) {
            descend(99, 0, 1, 2, 3, 4, 5);
        }
        long nanoseconds = (long) (Double.parseDouble(args[0]) * 1e9);
        Thread.startVirtualThread(() -> measured(nanoseconds)).join();
    }
}
