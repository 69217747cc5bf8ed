import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads that each hold an object in a local: some parked, and one running. */
public final class Parked {
    static final class Held {
        final int[] load = new int[100];
    }

    static final AtomicInteger PARKED = new AtomicInteger();
    static volatile Object sink;
    static volatile boolean spinning;
    static volatile boolean done;

    private Parked() {}

    static void park(int more) {
        Held held = new Held();
        // This one is known only to the stack of the thread before it.
        Thread next = more > 0 ? Thread.startVirtualThread(() -> park(more - 1)) : null;
        PARKED.incrementAndGet();
        while (!done) {
            LockSupport.park();
        }
        sink = List.of(held, next);
    }

    static void spin() {
        Held held = new Held();
        spinning = true;
        while (!done) {
            Thread.onSpinWait();
        }
        sink = held;
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            threads.add(Thread.startVirtualThread(() -> park(1)));
        }
        while (PARKED.get() < 2 * threads.size()) {
            Thread.sleep(5);
        }
        Thread.ofVirtual().name("spinner").start(Parked::spin);
        while (!spinning) {
            Thread.sleep(5);
        }
        System.out.println("ready");
        System.in.readAllBytes();
        sink = threads;
    }
}
