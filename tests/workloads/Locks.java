import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Known waits for locks, and deadlocks. Scenes answer with the nanoseconds that they measured. */
public final class Locks {
    private static final int MILLIS = 250;
    private static final CountDownLatch RELEASE = new CountDownLatch(1);
    private static volatile long sink;
    private static volatile Thread victim;
    /** Where threads come from; another workload has them be virtual. */
    static ThreadFactory factory = task -> {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    };

    /** Either kind of lock. */
    interface Guard {
        void guard(Script.Task task) throws Exception;
    }

    static final class Ledger implements Guard {
        @Override
        public synchronized void guard(Script.Task task) throws Exception {
            task.run();
        }
    }

    static final class Till implements Guard {
        private final Lock lock;

        Till(Lock lock) {
            this.lock = lock;
        }

        @Override
        public void guard(Script.Task task) throws Exception {
            lock.lockInterruptibly();
            try {
                task.run();
            } finally {
                lock.unlock();
            }
        }
    }

    /** It is not parallel capable, so loading a class takes its monitor. */
    static final class Shelf extends ClassLoader implements Guard {
        @Override
        public synchronized void guard(Script.Task task) throws Exception {
            task.run();
        }
    }

    private Locks() {}

    public static void main(String[] args) throws Exception {
        Script.serve(Locks.class);
    }

    static Thread start(String name, Script.Task task) {
        Thread thread = factory.newThread(Script.unchecked(task));
        thread.setName(name);
        thread.start();
        return thread;
    }

    static void sleepInside() throws InterruptedException {
        Thread.sleep(MILLIS);
    }

    static void workInside() {
        sink += Script.spin(MILLIS);
    }

    static void nothing() {
        sink++;
    }

    /** "NAME-waiter" waits while "NAME-owner" does the work. */
    static long contend(String name, Guard held, Guard wanted, Script.Task work) throws Exception {
        AtomicLong waited = new AtomicLong();
        CountDownLatch isHeld = new CountDownLatch(1);
        Script.Task nothing = Locks::nothing;
        Script.Task attempt = () -> wanted.guard(nothing);
        attempt.run();
        Thread owner = start(name + "-owner", () -> held.guard(() -> {
            isHeld.countDown();
            work.run();
        }));
        isHeld.await();
        start(name + "-waiter", () -> waited.set(Script.time(attempt))).join();
        owner.join();
        return waited.get();
    }

    static long monitor() throws Exception {
        Ledger ledger = new Ledger();
        return contend("monitor", ledger, ledger, Locks::sleepInside);
    }

    static long busy() throws Exception {
        Ledger ledger = new Ledger();
        return contend("busy", ledger, ledger, Locks::workInside);
    }

    static long lock() throws Exception {
        Till till = new Till(new ReentrantLock());
        return contend("lock", till, till, Locks::sleepInside);
    }

    static long reader() throws Exception {
        ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
        return contend(
                "reader", new Till(lock.writeLock()), new Till(lock.readLock()), Locks::workInside);
    }

    static long loading() throws Exception {
        Shelf shelf = new Shelf();
        return contend("loading", shelf, task -> shelf.loadClass("Locks"), Locks::sleepInside);
    }

    /** "last" waits through the turns of "first" and "second". Answers the length of the second. */
    static long queue() throws Exception {
        Till till = new Till(new ReentrantLock(true));
        AtomicLong turn = new AtomicLong();
        Thread[] last = new Thread[1];
        start("first", () -> till.guard(() -> {
            Script.awaitStop(
                    start("second", () -> till.guard(() -> turn.set(Script.time(Locks::sleepInside)))));
            last[0] = start("last", () -> till.guard(Locks::nothing));
            Thread.sleep(MILLIS / 2);
        })).join();
        last[0].join();
        return turn.get();
    }

    /** Threads that wait for work, a signal or a result. */
    static String idle() throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor(task -> new Thread(task, "idle"));
        pool.submit(Locks::nothing).get();
        Script.start("idle", () -> new CountDownLatch(1).await(100, TimeUnit.MILLISECONDS)).join();
        pool.shutdown();
        return "";
    }

    /** Leaves threads waiting for both kinds of lock until the scene "release". */
    static String stall() throws Exception {
        for (Guard guard : new Guard[] {new Ledger(), new Till(new ReentrantLock())}) {
            Script.awaitStop(start("hog", () -> guard.guard(RELEASE::await)));
            for (int i = 0; i < 3; i++) {
                Script.awaitStop(start("stalled-" + i, () -> guard.guard(Locks::nothing)));
            }
        }
        return "";
    }

    static String release() {
        RELEASE.countDown();
        return "";
    }

    /** Each thread takes a lock, and then wants the next. */
    static void deadlock(String name, Guard... guards) throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(guards.length + 1);
        for (int i = 0; i < guards.length; i++) {
            Guard own = guards[i];
            Guard next = guards[(i + 1) % guards.length];
            victim = start(name + "-" + i, () -> own.guard(() -> {
                barrier.await();
                grab(next);
            }));
        }
        barrier.await();
    }

    static void grab(Guard guard) throws Exception {
        try {
            guard.guard(Locks::nothing);
        } catch (InterruptedException e) {
            nothing();
        }
    }

    static String deadlocks() throws Exception {
        deadlock("monitors", new Ledger(), new Ledger());
        deadlock("mixed", new Ledger(), new Till(new ReentrantLock()), new Ledger());
        deadlock("locks", new Till(new ReentrantLock()), new Till(new ReentrantLock()));
        return "";
    }

    static String interrupt() {
        victim.interrupt();
        return "";
    }

    /** Eight threads fight over a lock for the property "millis". Answers the turns taken. */
    static long fight(Guard guard) throws Exception {
        long end = System.nanoTime() + Long.getLong("millis", 1000) * 1_000_000;
        LongAdder turns = new LongAdder();
        Script.together("fighter", 8, () -> {
            while (System.nanoTime() < end) {
                descend(20, guard);
                turns.increment();
                churn(2000);
            }
        });
        return turns.sum();
    }

    static void descend(int depth, Guard guard) throws Exception {
        if (depth > 0) {
            descend(depth - 1, guard);
        } else {
            guard.guard(() -> churn(4000));
        }
    }

    static void churn(int steps) {
        long value = sink;
        for (int i = 0; i < steps; i++) {
            value = value * 6364136223846793005L + (value >>> 33);
        }
        sink = value;
    }

    /** They spin for long enough that it hardly matters how far apart they start. */
    static String crowdCpu() throws Exception {
        Script.together("spinner", 4, () -> sink = Script.spin(2000));
        return "";
    }

    static long fightOverMonitor() throws Exception {
        return fight(new Ledger());
    }

    /** The owner gives up its CPU, so that the others cannot get the monitor by spinning. */
    static long fightOverSlowMonitor() throws Exception {
        Ledger ledger = new Ledger();
        return fight(task -> ledger.guard(() -> {
            task.run();
            LockSupport.parkNanos(1);
        }));
    }

    static long fightOverLock() throws Exception {
        return fight(new Till(new ReentrantLock()));
    }

    static long fightOverFairLock() throws Exception {
        return fight(new Till(new ReentrantLock(true)));
    }
}
