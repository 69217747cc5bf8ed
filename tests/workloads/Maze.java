import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/** Never has the same stack or the same thread for long. It runs until its input ends. */
public final class Maze {
    static volatile long sink;

    private Maze() {}

    private static long left(int depth) {
        return 1 + turn(depth);
    }

    private static long right(int depth) {
        return 2 + turn(depth);
    }

    private static long turn(int depth) {
        if (depth > 0) {
            return ThreadLocalRandom.current().nextBoolean() ? left(depth - 1) : right(depth - 1);
        }
        long end = System.nanoTime() + 500_000;
        while (System.nanoTime() < end) {
            continue;
        }
        return 0;
    }

    private static void walk(int depth) {
        for (int i = 0; i < 20; i++) {
            sink = turn(depth);
        }
    }

    private static void sendWalkers(int depth) {
        try {
            while (true) {
                Thread walker = new Thread(() -> walk(depth));
                walker.start();
                walker.join();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public static void main(String[] arguments) throws IOException {
        Thread sender = new Thread(() -> sendWalkers(Integer.parseInt(arguments[0])), "sender");
        sender.setDaemon(true);
        sender.start();
        System.out.println("ready");
        while (System.in.read() >= 0) {
            continue;
        }
    }
}
