import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;

/** Prints the CPU nanoseconds of one call in a tree of tiny methods: {@code CallCost THREADS}. */
public final class CallCost {
    private static final int CALLS_PER_ROOT = 13;
    private static final int ROOTS = 200_000;
    private static final int ROUNDS = 12;
    static volatile long sink;

    private CallCost() {}

    static final class Tree {
        static long mix(long value) {
            return value * 31 + 7;
        }

        static long shift(long value) {
            return value ^ value >>> 9;
        }

        static long add(long value) {
            return value + 0x9E3779B9L;
        }

        static long first(long value) {
            return mix(shift(add(value)));
        }

        static long second(long value) {
            return shift(add(mix(value)));
        }

        static long third(long value) {
            return add(mix(shift(value)));
        }

        static long root(long value) {
            return first(second(third(value)));
        }
    }

    static long round(long value) {
        for (int i = 0; i < ROOTS; i++) {
            value = Tree.root(value);
        }
        return value;
    }

    /** The median of the rounds that follow the warm-up. */
    static double measure() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        double[] costs = new double[ROUNDS];
        for (long warm = System.nanoTime() + 700_000_000; System.nanoTime() < warm; ) {
            sink = round(sink);
        }
        for (int i = 0; i < ROUNDS; i++) {
            long start = threads.getCurrentThreadCpuTime();
            sink = round(sink);
            costs[i] = (threads.getCurrentThreadCpuTime() - start) / (double) ROOTS / CALLS_PER_ROOT;
        }
        Arrays.sort(costs);
        return costs[ROUNDS / 2];
    }

    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        double[] costs = new double[threads.length];
        for (int i = 0; i < threads.length; i++) {
            int index = i;
            threads[i] = new Thread(() -> costs[index] = measure());
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(Arrays.stream(costs).average().getAsDouble());
    }
}
