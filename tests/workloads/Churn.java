import java.util.function.LongUnaryOperator;

/**
 * For the given seconds, loads, compiles, runs and unloads two classes in turn, so that each takes
 * the other's memory, while short threads come and go.
 */
public final class Churn {
    private static volatile long sink;

    private Churn() {}

    public static final class Red implements LongUnaryOperator {
        public Red() {}

        @Override
        public long applyAsLong(long value) {
            for (int i = 0; i < 100; i++) {
                value = value * value + 1;
            }
            return value;
        }
    }

    public static final class Tan implements LongUnaryOperator {
        public Tan() {}

        @Override
        public long applyAsLong(long value) {
            for (int i = 0; i < 100; i++) {
                value = value * value + 1;
            }
            return value;
        }
    }

    static void run(Class<?> kind) {
        LongUnaryOperator operator = (LongUnaryOperator) Copier.newInstance(kind);
        for (int i = 0; i < 40_000; i++) {
            sink = operator.applyAsLong(sink);
        }
    }

    static void red() {
        run(Red.class);
    }

    static void tan() {
        run(Tan.class);
    }

    public static void main(String[] args) throws InterruptedException {
        for (long end = CpuTime.after(args[0]); CpuTime.now() < end;) {
            Thread thread = new Thread(() -> Busy.hot(1), "short");
            thread.start();
            red();
            System.gc();
            tan();
            System.gc();
            thread.join();
        }
    }
}
