import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Uses so many seconds of CPU time in search(), however loaded the machine is. */
public final class Fixable {
    private static volatile long sink;

    private Fixable() {}

    static void search(long nanoseconds) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + nanoseconds;
        while (threads.getCurrentThreadCpuTime() < end) {
            long value = sink;
            for (int i = 0; i < 1_000_000; i++) {
                value = value * 6364136223846793005L + (value >>> 33) + i;
            }
            sink = value;
        }
    }

    public static void main(String[] arguments) {
        search((long) (Double.parseDouble(arguments[0]) * 1e9));
    }
}
