/** For the given seconds, runs three inlined leaves whose costs are as 1 to 3 to 6. */
public final class Leaves {
    private static volatile long sink = 1;

    private Leaves() {}

    /** Each step needs the one before, so the CPU cannot overlap them. */
    static long light(long value) {
        for (int i = 0; i < 100; i++) {
            value = value * value + 1;
        }
        return value;
    }

    static long medium(long value) {
        for (int i = 0; i < 300; i++) {
            value = value * value + 1;
        }
        return value;
    }

    static long heavy(long value) {
        for (int i = 0; i < 600; i++) {
            value = value * value + 1;
        }
        return value;
    }

    static long all(long value) {
        for (int i = 0; i < 1000; i++) {
            value = heavy(medium(light(value)));
        }
        return value;
    }

    static void measured(long end) {
        while (CpuTime.now() < end) {
            sink = all(sink);
        }
    }

    public static void main(String[] args) {
        for (long end = CpuTime.after("0.2"); CpuTime.now() < end;) {
            sink = all(sink);
        }
        measured(CpuTime.after(args[0]));
    }
}
