import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.stream.IntStream;

/**
 * Goes down through recursion, reflection, a method handle and a stream until those are compiled.
 * Then prints "ready" and spins at the bottom until its input ends. The argument is the depth.
 */
public final class Pit {
    private static final MethodHandle HANDLE = findHandle();
    private static volatile boolean stays;
    private static volatile long sink;

    private Pit() {}

    private static MethodHandle findHandle() {
        try {
            return MethodHandles.lookup()
                    .findStatic(Pit.class, "stream", MethodType.methodType(void.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static void bottom(int unused) {
        if (stays) {
            System.out.println("ready");
        }
        while (stays) {
            sink++;
        }
    }

    static void stream() {
        IntStream.of(1).map(value -> value + 1).forEach(Pit::bottom);
    }

    static synchronized void handle() throws Throwable {
        HANDLE.invokeExact();
    }

    static void descend(int depth) throws Exception {
        if (depth % 2 == 1) {
            descend(depth - 1);
        } else if (depth > 0) {
            descend(depth - 1);
        } else {
            Pit.class.getDeclaredMethod("handle").invoke(null);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 7000; i++) {
            descend(4);
        }
        Thread reader = new Thread(() -> {
            new java.util.Scanner(System.in).hasNext();
            stays = false;
        });
        stays = true;
        reader.start();
        descend(Integer.parseInt(args[0]));
    }
}
