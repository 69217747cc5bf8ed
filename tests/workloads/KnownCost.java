/**
 * Methods and lines whose costs stand as 1 to 3 to 6: {@code KnownCost UNIT MILLISECONDS}.
 *
 * <p>A unit is that many steps of one chain of multiplications, which no compiler can shorten. The
 * counter goes in by exclusive or: C2 would regroup a sum, in each inlined copy in its own way.
 */
public final class KnownCost {
    static volatile long sink;

    private KnownCost() {}

    /** Is left without probes, so that its time is its caller's own. */
    static long spin(long value, int steps) {
        for (int i = 0; i < steps; i++) {
            value = value * value ^ i;
        }
        return value;
    }

    static long tenth(long value, int unit) {
        return spin(value, unit);
    }

    static long threeTenths(long value, int unit) {
        return spin(value, 3 * unit);
    }

    static long sixTenths(long value, int unit) {
        return spin(value, 6 * unit);
    }

    static long methods(long value, int unit, int turns) {
        for (int i = 0; i < turns; i++) {
            value = sixTenths(threeTenths(tenth(value, unit), unit), unit);
        }
        return value;
    }

    static long lines(long value, int unit, int turns) {
        for (int i = 0; i < turns; i++) {
            value = spin(value, unit); // share: 10
            value = spin(value, 3 * unit); // share: 30
            value = spin(value, 6 * unit); // share: 60
        }
        return value;
    }

    public static void main(String[] args) {
        int unit = Integer.parseInt(args[0]);
        int turns = Math.max(1, 20_000 / unit);
        long end = System.nanoTime() + Long.parseLong(args[1]) * 1_000_000;
        while (System.nanoTime() < end) {
            sink = lines(methods(sink, unit, turns), unit, turns);
        }
    }
}
