import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Holds a heap of a known shape. Each line of input is a number of orders to add. */
public class Hoard {
    static final class Order {
        final byte[] receipt = new byte[1000];
        final int number;

        Order(int number) {
            this.number = number;
            Arrays.fill(receipt, (byte) 1);
            receipt[0] = (byte) number;
            receipt[1] = (byte) (number >> 8);
        }
    }

    /** Field sizes that JDKs pack in different ways. */
    static class Odd {
        byte small = -3;
    }

    static class Odder extends Odd {
        long wide = -1234567890123L;
    }

    static final class Oddest extends Odder {
        char letter = 'é';
        boolean flag = true;
        double real = 2.5;
        Object nothing;
        String text = "naïve <b>😀 secret-text";
    }

    static final class Softly {
        final long[] payload = new long[5000];
    }

    static final class OnStack {}

    /** Two of these share one array, which neither retains alone. */
    static final class Twin {
        final int[] shared;

        Twin(int[] shared) {
            this.shared = shared;
        }
    }

    static final class Shelves {
        final List<String> list = new ArrayList<>(Arrays.asList("a", null, "c"));
        final List<String> linked = new LinkedList<>(Arrays.asList("x", "y"));
        final ArrayDeque<String> deque = new ArrayDeque<>();
        final HashSet<Long> set = new HashSet<>(Arrays.asList(5000L));
        final Map<String, Integer> tree = new TreeMap<>();
        final Map<String, Integer> concurrent = new ConcurrentHashMap<>();

        Shelves() {
            deque.addLast("last");
            deque.addFirst("first");
            for (String key : new String[] {"b", "c", "a"}) {
                tree.put(key, (int) key.charAt(0));
            }
            concurrent.put("only", 1);
        }
    }

    static final class Waste {
        static final int COUNT = 2000;
        final String[] strings = new String[COUNT];
        final short[][] arrays = new short[COUNT][100];
        final Object[] empty = new Object[COUNT];
        final Object[] oversized = new Object[COUNT];
        final Double[] boxes = new Double[COUNT];
        final Waste[] sparse = new Waste[10_000];

        Waste() {
            for (int i = 0; i < COUNT; i++) {
                strings[i] = new String("the same text, over and over".toCharArray());
                empty[i] = new java.util.Vector<Object>(10);
                java.util.PriorityQueue<String> queue = new java.util.PriorityQueue<>(101);
                queue.add("one");
                oversized[i] = queue;
                boxes[i] = i + 0.5;
            }
            sparse[7] = this;
        }
    }

    static final Map<String, Order> ORDERS = new HashMap<>();
    static final Oddest ODDEST = new Oddest();
    static final Odder ODDER = new Odder();
    static final Shelves SHELVES = new Shelves();
    static final Waste WASTE = new Waste();
    static final SoftReference<Softly> SOFT = new SoftReference<>(new Softly());
    static final WeakReference<Object> WEAK = new WeakReference<>(ODDEST);
    static final Twin[] TWINS = twins();

    private static Twin[] twins() {
        int[] shared = new int[2500];
        return new Twin[] {new Twin(shared), new Twin(shared)};
    }

    private static void add(int count) {
        for (int i = 0; i < count; i++) {
            ORDERS.put("order-" + ORDERS.size(), new Order(ORDERS.size()));
        }
        System.out.println("ready");
    }

    private static void serve(OnStack local) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) {
            add(Integer.parseInt(line));
        }
        System.out.println(local.getClass());
    }

    public static void main(String[] arguments) throws IOException {
        add(Integer.parseInt(arguments[0]));
        serve(new OnStack());
    }
}
