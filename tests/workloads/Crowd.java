import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** As many threads as the argument says, in pools of 100 that compute, queue and share locks. */
public final class Crowd {
    private static final int POOL_SIZE = 100;
    private static final List<Lock> ACCOUNTS = new ArrayList<>();
    static volatile Object sink;

    private final BlockingQueue<String> orders = new ArrayBlockingQueue<>(8);

    private Crowd() {}

    private static String describe(Random random) {
        StringBuilder text = new StringBuilder();
        for (int i = random.nextInt(400); i >= 0; i--) {
            text.append(random.nextDouble());
        }
        return text.toString();
    }

    private synchronized void audit(Random random) throws InterruptedException {
        sink = describe(random);
        Thread.sleep(random.nextInt(30));
    }

    private static void transfer(Random random) throws InterruptedException {
        Lock lock = ACCOUNTS.get(random.nextInt(ACCOUNTS.size()));
        lock.lock();
        try {
            Thread.sleep(random.nextInt(40));
        } finally {
            lock.unlock();
        }
    }

    private void serve(Random random, int depth) throws InterruptedException {
        if (depth > 0) {
            serve(random, depth - 1);
            return;
        }
        switch (random.nextInt(5)) {
            case 0:
                audit(random);
                break;
            case 1:
                transfer(random);
                break;
            case 2:
                orders.offer(describe(random), 1, TimeUnit.SECONDS);
                break;
            case 3:
                sink = orders.poll(1, TimeUnit.SECONDS);
                break;
            default:
                Thread.sleep(random.nextInt(4000));
        }
    }

    private void work(Random random) {
        try {
            while (true) {
                serve(random, 10 + random.nextInt(30));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public static void main(String[] arguments) throws IOException {
        int pools = Integer.parseInt(arguments[0]) / POOL_SIZE;
        for (int i = 0; i < pools; i++) {
            ACCOUNTS.add(new ReentrantLock());
        }
        for (int number = 0; number < pools; number++) {
            Crowd pool = new Crowd();
            for (int i = 0; i < POOL_SIZE; i++) {
                Random random = new Random(number * POOL_SIZE + i);
                Thread thread = new Thread(() -> pool.work(random), "pool-" + number + "-thread-" + i);
                thread.setDaemon(true);
                thread.start();
            }
        }
        System.out.println("ready");
        while (System.in.read() >= 0) {
            continue;
        }
    }
}
