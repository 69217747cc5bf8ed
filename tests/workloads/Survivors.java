import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Keeps a fixed number of small, middling and huge arrays. For each number that it reads, it makes
 * that many rounds of replacing some at random, among garbage. With -Dstill=true it replaces none.
 */
public class Survivors {
    static final boolean STILL = Boolean.getBoolean("still");
    static final Object[] small = new Object[1500];
    static final Object[] middling = new Object[30];
    static final Object[] huge = new Object[3];
    static final Random random = new Random(1);
    static volatile Object sink;

    static Object small() { return new byte[4096 + random.nextInt(4096)]; }
    static Object middling() { return new int[70_000 + random.nextInt(30_000)]; }
    static Object huge() { return new long[600_000]; }
    static Object garbage(int bytes) { return new char[bytes / 2]; }

    static void replace(Object[] kept, Supplier<Object> maker) {
        if (!STILL) {
            kept[random.nextInt(kept.length)] = maker.get();
        }
    }

    static void round() {
        for (int i = 0; i < 60; i++) {
            replace(small, Survivors::small);
            sink = garbage(4096 + random.nextInt(i % 2 == 0 ? 64 : 60_000));
        }
        replace(middling, Survivors::middling);
        sink = garbage(400_000);
        if (random.nextInt(8) == 0) {
            replace(huge, Survivors::huge);
            sink = garbage(5_000_000);
        }
        sink = null;
    }

    public static void main(String[] arguments) throws IOException {
        java.util.Arrays.setAll(small, i -> small());
        java.util.Arrays.setAll(middling, i -> middling());
        java.util.Arrays.setAll(huge, i -> huge());
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null;) {
            for (int i = Integer.parseInt(line); i > 0; i--) {
                round();
            }
            System.out.println("done");
        }
    }
}
