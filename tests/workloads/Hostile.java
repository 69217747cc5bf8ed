import java.util.concurrent.atomic.AtomicLong;

/**
 * Until its input ends: overflows its stack, takes null checks through SIGSEGV, and starts and ends
 * threads without pause.
 */
public final class Hostile {
    private static final AtomicLong COUNT = new AtomicLong();
    private static volatile Object maybe;

    private Hostile() {}

    static int overflow(int depth) {
        return overflow(depth + 1) + 1;
    }

    static void misbehave() {
        try {
            overflow(0);
        } catch (StackOverflowError e) {
            COUNT.incrementAndGet();
        }
        for (int i = 0; i < 20_000; i++) {
            maybe = i % 5000 == 0 ? null : COUNT;
            try {
                COUNT.addAndGet(maybe.hashCode());
            } catch (NullPointerException e) {
                COUNT.incrementAndGet();
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread reader = new Thread(() -> new java.util.Scanner(System.in).hasNext());
        reader.start();
        System.out.println("ready");
        while (reader.isAlive()) {
            Thread thread = new Thread(null, Hostile::misbehave, "short", 256 << 10);
            thread.start();
            misbehave();
            thread.join();
        }
        System.out.println("done");
    }
}
