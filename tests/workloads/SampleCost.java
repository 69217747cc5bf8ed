import java.util.Arrays;

/**
 * Prints the nanoseconds that a thread loses to each sample: DEPTH SECONDS, under one sample a
 * millisecond. At the bottom of a compiled stack it reads the clock in a loop. The longest gaps, as
 * many as there were samples, are the samples; it prints their median.
 *
 * <p>The frames are of many methods in no regular order, as in an application.
 */
public final class SampleCost {
    private static final int[] GAPS = new int[1 << 20];
    private static int count;
    private static long duration;

    private SampleCost() {}

    static int watch() {
        long last = System.nanoTime();
        count = 0;
        for (long end = last + duration; last < end;) {
            long now = System.nanoTime();
            GAPS[count] = (int) (now - last);
            count = count + (int) (1000 - (now - last) >>> 63) & GAPS.length - 1;
            last = now;
        }
        return count;
    }

    interface Step {
        int down(int depth);
    }

    private static final Step[] STEPS = new Step[4096];

    static final class A implements Step {
        @Override public int down(int depth) { return STEPS[depth].down(depth - 1) + 1; }
    }

    static final class B implements Step {
        @Override public int down(int depth) { return STEPS[depth].down(depth - 1) + depth; }
    }

    static final class C implements Step {
        @Override public int down(int depth) { return STEPS[depth].down(depth - 1) * 3; }
    }

    static final class D implements Step {
        @Override public int down(int depth) { return STEPS[depth].down(depth - 1) ^ depth; }
    }

    static final class E implements Step {
        @Override public int down(int depth) { return STEPS[depth].down(depth - 1) - 7; }
    }

    public static void main(String[] args) {
        int depth = Integer.parseInt(args[0]);
        double seconds = Double.parseDouble(args[1]);
        Step[] kinds = {new A(), new B(), new C(), new D(), new E()};
        java.util.Random random = new java.util.Random(1);
        Arrays.setAll(STEPS, i -> kinds[random.nextInt(kinds.length)]);
        STEPS[0] = unused -> watch();

        duration = 2000;
        for (long end = System.nanoTime() + 700_000_000L; System.nanoTime() < end;) {
            STEPS[depth].down(depth - 1);
        }
        duration = (long) (seconds * 1e9);
        STEPS[depth].down(depth - 1);
        Arrays.sort(GAPS, 0, count);
        System.out.println(GAPS[Math.max(count - (int) (seconds * 500), 0)]);
    }
}
