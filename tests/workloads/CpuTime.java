import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** The calling thread's CPU clock. Work that is measured by it is the same on a busy machine. */
final class CpuTime {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private CpuTime() {}

    static long now() {
        return THREADS.getCurrentThreadCpuTime();
    }

    static long after(String seconds) {
        return now() + (long) (Double.parseDouble(seconds) * 1e9);
    }
}
