import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;

/** Prints the results and stack traces of code that is hard to instrument. */
public final class Awkward {
    private Awkward() {}

    interface Shape {
        default String describe() {
            return "shape " + unit();
        }

        static long unit() {
            return 1L << 40;
        }
    }

    static class Parent implements Shape {
        final Object held;

        Parent(Object held) {
            this.held = held.toString();
        }
    }

    static final class Child extends Parent {
        Child(boolean fails) {
            super(fails ? null : new Parent(new StringBuilder("held")).held);
        }

        Child() {
            this(Shape.unit() < 0);
        }
    }

    static final class Broken {
        static final int VALUE = Integer.parseInt("none");
    }

    static final class Closing implements AutoCloseable {
        @Override
        public void close() {
            throw new IllegalStateException("closing");
        }
    }

    static int nestedFinally(int value) {
        try {
            try {
                return 100 / value;
            } finally {
                synchronized (Awkward.class) {
                    value += value == 2 ? 1 / (value - 2) : 1;
                }
            }
        } catch (ArithmeticException e) {
            return -value;
        }
    }

    static double switches(long wide, double real, String word) {
        do {
            switch ((int) wide % 4) {
                case 0: real += 1; break;
                case 1: real *= 2; continue;
                case 2: real -= word.length(); break;
                default: real /= 3;
            }
            switch (word) {
                case "far": real += 1000; break;
                case "near": real += 0.5; break;
                default: break;
            }
        } while (--wide > 0);
        return real;
    }

    static Object resources() {
        try (Closing closing = new Closing()) {
            throw new UnsupportedOperationException(closing.getClass().getName());
        }
    }

    static long hot() {
        long sum = 0;
        for (int i = 0; i < 60_000; i++) {
            sum += nestedFinally(i % 50) + new Child().describe().length();
        }
        return sum;
    }

    static void show(Callable<Object> work) {
        try {
            System.out.println(work.call());
        } catch (Exception | LinkageError e) {
            e.printStackTrace(System.out);
        }
    }

    public static void main(String[] args) {
        List<String> members = new ArrayList<>();
        Arrays.stream(Child.class.getDeclaredConstructors()).forEach(c -> members.add("" + c));
        members.sort(null);

        show(() -> members);
        show(() -> new Child().held);
        show(() -> new Child(true));
        show(() -> Broken.VALUE);
        show(() -> switches(11, 0.25, "near"));
        show(() -> IntStream.range(0, 4).map(Awkward::nestedFinally).sum());
        show(() -> IntStream.range(0, 4).map(i -> 1 / (2 - i)).sum());
        show(Awkward::resources);
        show(Awkward::hot);
        show(() -> Arrays.toString(new Throwable().getStackTrace()));
    }
}
