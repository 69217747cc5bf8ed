import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Gives a recorder something of each kind: CPU time, allocations, collections and a lock wait. */
public final class Recorded {
    private static final Object LOCK = new Object();
    private static volatile Object sink;

    private Recorded() {}

    static void churn(ThreadMXBean threads) {
        long end = threads.getCurrentThreadCpuTime() + 400_000_000L;
        while (threads.getCurrentThreadCpuTime() < end) {
            sink = Busy.hot(end);
            for (int i = 0; i < 500; i++) {
                sink = new byte[1000];
            }
        }
    }

    static void contend() {
        synchronized (LOCK) {
            sink = null;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        churn(ManagementFactory.getThreadMXBean());
        Thread waiter = new Thread(Recorded::contend, "waiter");
        synchronized (LOCK) {
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            Thread.sleep(100);
        }
        waiter.join();
    }
}
