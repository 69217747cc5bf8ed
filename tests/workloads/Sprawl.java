import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongUnaryOperator;

/** Calls into the generated classes that the arguments name, until its input ends. */
public final class Sprawl {
    private static final Object[] KEPT = new Object[1 << 16];
    static volatile long sink;

    private Sprawl() {}

    /** What the generated methods do when they have nobody left to call. */
    public static long finish(long seed) {
        KEPT[(int) (seed >>> 48)] = new long[(int) (seed >>> 58)];
        if (seed >>> 52 == 0) {
            throw new IllegalStateException("one request in 4,096 fails");
        }
        return seed;
    }

    private static void serve(List<LongUnaryOperator> entries, Random random) {
        while (true) {
            try {
                sink = entries.get(random.nextInt(entries.size())).applyAsLong(random.nextLong());
            } catch (IllegalStateException e) {
                sink = 0;
            }
        }
    }

    public static void main(String[] arguments) throws IOException, ReflectiveOperationException {
        List<LongUnaryOperator> entries = new ArrayList<>();
        for (String name : arguments) {
            entries.add((LongUnaryOperator) Class.forName(name).getConstructor().newInstance());
        }
        Thread worker = new Thread(() -> serve(entries, new Random(1)), "worker");
        worker.setDaemon(true);
        worker.start();
        System.out.println("ready");
        while (System.in.read() >= 0) {
            continue;
        }
    }
}
