import java.util.Arrays;

/**
 * Prints the nanoseconds that a thread loses to each sample: DEPTH SECONDS distinct|recursive
 * SAMPLES-PER-SECOND. At the bottom of a compiled stack it reads the clock in a loop.
 * The longest gaps, as many as there were samples, are the samples; it prints their median.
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

    public interface Step {
        int down(Step[] steps, int depth);
    }

    public static final class Link implements Step {
        public Link() {}

        @Override
        public int down(Step[] steps, int depth) {
            return steps[depth].down(steps, depth - 1) + 1;
        }
    }

    public static void main(String[] args) {
        Step[] steps = new Step[Integer.parseInt(args[0])];
        double seconds = Double.parseDouble(args[1]);
        boolean distinct = args[2].equals("distinct");
        int rate = Integer.parseInt(args[3]);
        Step link = new Link();
        Arrays.setAll(steps, i -> distinct ? (Step) Copier.newInstance(Link.class) : link);
        steps[0] = (unused, depth) -> watch();

        duration = 100;
        for (int i = 0; i < 20_000; i++) {
            link.down(steps, steps.length - 1);
        }
        for (double length : new double[] {0.2, seconds}) {
            duration = (long) (length * 1e9);
            link.down(steps, steps.length - 1);
        }
        Arrays.sort(GAPS, 0, count);
        System.out.println(GAPS[Math.max(count - (int) (seconds * rate / 2), 0)]);
    }
}
