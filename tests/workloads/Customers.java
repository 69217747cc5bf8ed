import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;

/**
 * A heap of known shape, with as many customers as the argument says. Each line of input is a
 * command, and gets a line back.
 */
public final class Customers {
    static class Party {
        byte grade = 7;
        long number;
        Party friend;
    }

    static final class Customer extends Party {
        final String name;
        final List<Integer> orders = new ArrayList<>(2);
        char initial = 'c';
        double balance = 1234.5678;

        Customer(int number) {
            this.number = number;
            name = "customer-" + number;
            orders.add(1000 + number);
        }
    }

    static final class OnStack {
        final long[] load = new long[1000];
    }

    static final class Softly {}

    static final class Weakly {}

    static final class Link {
        final short[] load = new short[3];
    }

    /** Goes round a ring of purses. It is always in one, or on the stack of whoever moves it. */
    static final class Coin {}

    static final class Purse {
        Coin coin;
        byte[] litter;

        Purse(Coin coin) {
            this.coin = coin;
        }
    }

    static final Map<String, Customer> CUSTOMERS = new HashMap<>();
    static final List<Link> CHAIN = new LinkedList<>();
    static final Object[] TWINS = {new String(new char[200_000]), new String(new char[200_000])};
    static final SoftReference<Softly> SOFT = new SoftReference<>(new Softly());
    static final List<Object> KEPT = new ArrayList<>();
    static WeakReference<Weakly> weak;
    static volatile long longestPause;

    private Customers() {}

    static void fill(int count) {
        Customer[] all = new Customer[count];
        Random random = new Random(1);
        for (int i = 0; i < count; i++) {
            all[i] = new Customer(i);
            all[i].friend = all[random.nextInt(i + 1)];
            CUSTOMERS.put(all[i].name, all[i]);
        }
        for (int i = 0; i < Math.min(count, 100_000); i++) {
            CHAIN.add(new Link());
        }
    }

    static void daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
    }

    static void pause(long milliseconds) {
        try {
            Thread.sleep(milliseconds);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static void rest() {
        pause(Long.MAX_VALUE);
    }

    static void hold(CountDownLatch holding) {
        OnStack local = new OnStack();
        holding.countDown();
        rest();
        KEPT.add(local);
    }

    static void shuffle(Purse[] purses) {
        Random random = new Random(2);
        while (true) {
            int from = random.nextInt(purses.length);
            Purse other = purses[random.nextInt(purses.length)];
            Purse fresh = new Purse(null);
            fresh.litter = new byte[200];
            Coin coin = purses[from].coin;
            purses[from].coin = null;
            if (other != purses[from]) {
                fresh.coin = other.coin;
                other.coin = coin;
            } else {
                fresh.coin = coin;
            }
            purses[from] = fresh;
        }
    }

    static void watchPauses() {
        for (long last = System.nanoTime(); ; ) {
            java.util.concurrent.locks.LockSupport.parkNanos(200_000);
            long now = System.nanoTime();
            longestPause = Math.max(longestPause, now - last);
            last = now;
        }
    }

    static void scribble(byte[][] pages) {
        while (true) {
            for (byte[] page : pages) {
                for (int i = 0; i < page.length; i += 4096) {
                    page[i]++;
                }
            }
        }
    }

    static byte[][] noise(int megabytes) {
        byte[][] pages = new byte[megabytes * 4][256 << 10];
        new Random(3).nextBytes(pages[0]);
        for (byte[] page : pages) {
            System.arraycopy(pages[0], 0, page, 0, page.length);
        }
        KEPT.add(pages);
        return pages;
    }

    static Object obey(String[] words) throws IOException {
        switch (words[0]) {
            case "shuffle":
                Purse[] purses = new Purse[Integer.parseInt(words[1])];
                java.util.Arrays.setAll(purses, i -> new Purse(new Coin()));
                daemon("shuffler", () -> shuffle(purses));
                return "ok";
            case "weak":
                weak = new WeakReference<>(new Weakly());
                return "ok";
            case "noise":
                return noise(Integer.parseInt(words[1])).length;
            case "scribble":
                daemon("scribbler", () -> scribble((byte[][]) KEPT.get(KEPT.size() - 1)));
                return "ok";
            case "open":
                FileChannel file = new RandomAccessFile(new File(words[1]), "rw").getChannel();
                KEPT.add(file.lock());
                KEPT.add(file.map(FileChannel.MapMode.READ_WRITE, 0, 4096));
                KEPT.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
                return "ok";
            case "watch":
                daemon("watcher", Customers::watchPauses);
                return "ok";
            case "pause":
                long longest = longestPause;
                longestPause = 0;
                return longest;
            default:
                System.gc();
                return "ok";
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        fill(Integer.parseInt(args[0]));
        CountDownLatch holding = new CountDownLatch(1);
        daemon("holder", () -> hold(holding));
        holding.await();
        System.out.println("ready");
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            System.out.println(obey(line.split(" ")));
        }
        System.out.println("done");
    }
}
