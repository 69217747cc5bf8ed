import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;

/** Gives the JIT work. With "fickle", it keeps invalidating one method's code. */
public final class Compiled {
    private static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    private static final MethodHandle CHANGING = SITE.dynamicInvoker();
    static volatile long sink;

    private Compiled() {}

    static long small(long value, long[] table) {
        return value * 31 + table[(int) (value & 7)];
    }

    static long host(long value, long[] table) {
        return small(value, table) ^ small(value >>> 3, table);
    }

    static void loop() {
        long[] table = {1, 2, 3, 4, 5, 6, 7, 8};
        long value = 1;
        for (int i = 0; i < 300_000; i++) {
            value = host(value, table);
        }
        sink = value;
    }

    static int fickle() throws Throwable {
        return (int) CHANGING.invokeExact();
    }

    static void keepChanging() throws Throwable {
        for (int turn = 0; turn < 12; turn++) {
            SITE.setTarget(MethodHandles.constant(int.class, turn));
            for (int i = 0; i < 40_000; i++) {
                sink = fickle();
            }
        }
    }

    static void awaitEndOfInput() throws IOException {
        new BufferedReader(new InputStreamReader(System.in)).readLine();
    }

    public static void main(String[] args) throws Throwable {
        loop();
        if (args.length > 0) {
            keepChanging();
        }
        System.out.println("ready");
        awaitEndOfInput();
    }
}
