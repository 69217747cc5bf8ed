import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** Virtual threads. With the argument "locks", it plays the scenes of Locks on them. */
public final class Virtuals {
    private static final List<byte[]> ballast = new ArrayList<>(20_000);
    private static volatile long sink;

    static final class Lazy {
        static {
            Script.unchecked(Virtuals::nap).run();
        }

        private Lazy() {}

        static void touch() {
            sink++;
        }
    }

    private Virtuals() {}

    public static void main(String[] args) throws Exception {
        Locks.factory = Thread.ofVirtual().factory();
        Script.serve(args.length > 0 ? Locks.class : Virtuals.class);
    }

    static void nap() throws InterruptedException {
        Thread.sleep(200);
    }

    static void descend(int depth) throws InterruptedException {
        if (depth > 0) {
            descend(depth - 1);
        } else {
            Thread.sleep(1);
            sink += Script.spin(300);
        }
    }

    static void root() throws InterruptedException {
        descend(200);
    }

    static String deep() throws Exception {
        Locks.start("diver é漢", Virtuals::root).join();
        return "";
    }

    static void awaitOrder(CountDownLatch never) throws InterruptedException {
        never.await();
    }

    static void awaitPayment(CountDownLatch never) throws InterruptedException {
        never.await();
    }

    /** Leaves three times as many waiting for orders as for payments. */
    static int crowd() throws Exception {
        int count = Integer.getInteger("threads", 400);
        CountDownLatch never = new CountDownLatch(1);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Script.Task task = i % 4 == 0 ? () -> awaitPayment(never) : () -> awaitOrder(never);
            threads.add(Thread.startVirtualThread(Script.unchecked(task)));
        }
        for (Thread thread : threads) {
            Script.awaitStop(thread);
        }
        sink = never.getCount();
        return count;
    }

    /** Leaves about half a megabyte of the heap, without ever running out. */
    static int fill() {
        Runtime runtime = Runtime.getRuntime();
        for (System.gc(); runtime.freeMemory() > 640 << 10; System.gc()) {
            for (long bytes = runtime.freeMemory() / 4; bytes > 0; bytes -= 16 << 10) {
                ballast.add(new byte[16 << 10]);
            }
        }
        return ballast.size();
    }

    static int release() {
        ballast.clear();
        System.gc();
        return 0;
    }

    static synchronized void napInside() throws InterruptedException {
        nap();
    }

    static String pin() throws Exception {
        Locks.start("in-monitor", Virtuals::napInside).join();
        Locks.start("in-initializer", Lazy::touch).join();
        return "";
    }

    /** Runs as many as the property "threads" says. Answers the nanoseconds that it took. */
    static long million() throws Exception {
        int count = Integer.getInteger("threads", 1_000_000);
        ReentrantLock[] locks = new ReentrantLock[64];
        java.util.Arrays.setAll(locks, i -> new ReentrantLock());
        return Script.time(() -> {
            try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int i = 0; i < count; i++) {
                    ReentrantLock lock = locks[i % locks.length];
                    executor.execute(() -> {
                        Thread.yield();
                        lock.lock();
                        sink++;
                        lock.unlock();
                    });
                }
            }
        });
    }
}
