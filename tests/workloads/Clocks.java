/** Runs threads that use the given seconds of CPU time each, and prints their clocks at the end. */
public final class Clocks {
    private static volatile long sink;

    private Clocks() {}

    static void work(String seconds) {
        for (long end = CpuTime.after(seconds); CpuTime.now() < end;) {
            sink = Busy.hot(sink);
            java.util.concurrent.locks.LockSupport.parkNanos(50_000);
        }
        System.out.println(String.valueOf(CpuTime.now()).concat(" ")
                .concat(Thread.currentThread().getName()));
    }

    public static void main(String[] args) {
        for (String seconds : args) {
            new Thread(() -> work(seconds), "worker-" + seconds).start();
        }
    }
}
