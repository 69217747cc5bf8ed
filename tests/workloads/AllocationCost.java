import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/**
 * Prints the nanoseconds that an allocation of 1 KB takes under a stack of DEPTH frames. It times
 * short bursts, between which a profiler's own thread can catch up, and takes their median.
 */
public final class AllocationCost {
    private static final int BURST = 100;
    private static volatile Object sink;

    private AllocationCost() {}

    static long burst() {
        long begin = System.nanoTime();
        for (int i = 0; i < BURST; i++) {
            sink = new byte[1024 - 16];
        }
        return System.nanoTime() - begin;
    }

    static long descend(int depth) {
        return depth == 0 ? burst() : descend(depth - 1) + 1;
    }

    public static void main(String[] arguments) {
        int depth = Integer.parseInt(arguments[0]);
        long[] bursts = new long[600];
        for (int i = 0; i < 2 * bursts.length; i++) {
            bursts[i % bursts.length] = descend(depth) - depth;
            LockSupport.parkNanos(300_000);
        }
        Arrays.sort(bursts);
        System.out.println(bursts[bursts.length / 2] / BURST);
    }
}
