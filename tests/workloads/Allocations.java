import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;

/**
 * Allocates arrays of known sizes. For each number that it reads, every site allocates that many
 * megabytes, in turn with the others; for "keep N", "sites 1", "tasks N" and "count N"
 * see below.
 */
public class Allocations {
    static final int TURN_BYTES = 4 << 20;
    static final List<Object> kept = new ArrayList<>();
    static volatile Object sink;

    // With a header of 16 bytes, each array has the size in its method's name.
    static void size32() { sink = new byte[32 - 16]; }
    static void size1k() { sink = new int[(1024 - 16) / 4]; }
    static void size32k() { sink = new long[(32768 - 16) / 8]; }
    static void size512k() { sink = new char[((512 << 10) - 16) / 2]; }
    static void size4m() { sink = new byte[TURN_BYTES - 16]; }

    static void takeTurn() {
        for (int i = 0; i < TURN_BYTES / 32; i++) {
            size32();
            if (i % 32 == 0) {
                size1k();
            }
            if (i % 1024 == 0) {
                size32k();
            }
            if (i % 16384 == 0) {
                size512k();
            }
        }
        size4m();
    }

    /** Megabytes that stay alive. */
    static void keep(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) {
            kept.add(new short[(1024 - 16) / 2]);
        }
    }

    static void early() { sink = new byte[1024 - 16]; }
    static void late() { sink = new byte[1024 - 16]; }

    /** One thread after another allocates 32 KB at each of two sites. */
    static void tasks(int count) throws InterruptedException {
        for (int task = 0; task < count; task++) {
            Thread thread = new Thread(() -> {
                for (int i = 0; i < 32; i++) {
                    early();
                }
                for (int i = 0; i < 32; i++) {
                    late();
                }
            });
            thread.start();
            thread.join();
        }
    }

    /** Exactly so many objects. */
    static void count(int objects) {
        for (int i = 0; i < objects; i++) {
            sink = new Allocations();
        }
    }

    /** Makes an array of 250 classes from each of these, on each of 16 lines: 72,000 sites. */
    static void manySites() {
        Class<?>[] elements = {
            boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class,
            double.class, Boolean.class, Byte.class, Character.class, Short.class, Integer.class,
            Long.class, Float.class, Double.class, String.class, Thread.class,
        };
        for (Class<?> element : elements) {
            for (int i = 0; i < 250; i++) {
                element = Array.newInstance(element, 0).getClass();
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
                sink = Array.newInstance(element, 1024);
            }
        }
    }

    static void obey(String[] words) throws InterruptedException {
        int amount = Integer.parseInt(words[words.length - 1]);
        if (words[0].equals("keep")) {
            keep(amount);
        } else if (words[0].equals("sites")) {
            manySites();
        } else if (words[0].equals("tasks")) {
            tasks(amount);
        } else if (words[0].equals("count")) {
            count(amount);
        } else {
            for (int i = 0; i < amount / 4; i++) {
                takeTurn();
            }
        }
        sink = null;
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null;) {
            obey(line.split(" "));
            System.out.println("done");
        }
    }
}
