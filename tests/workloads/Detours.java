/**
 * C2 compiles both branches of either(), but only copy() runs while it is measured. Part of copy(),
 * the zeroing of its array, lies out of line and has no position of its own. The fast and the
 * slow path of make() share one position, with the return of last() between them.
 */
public final class Detours {
    private static volatile Object sink;

    private Detours() {}

    static Object idle(byte[] from) {
        return new StringBuilder(from.length);
    }

    static Object copy(byte[] from, int size) {
        byte[] to = new byte[size];
        System.arraycopy(from, 0, to, 0, from.length);
        return to;
    }

    static Object either(boolean isIdle, byte[] from, int size) {
        return isIdle ? idle(from) : copy(from, size);
    }

    static Object make(int size) {
        return new byte[size];
    }

    static Object last(int size) {
        return make(size);
    }

    static void measured(byte[] from, long deadline) {
        while (System.nanoTime() < deadline) {
            sink = either(false, from, 16_000);
            sink = last(16_000);
        }
    }

    public static void main(String[] args) {
        byte[] from = new byte[8];
        for (int i = 0; i < 100_000; i++) {
            sink = either(i % 4 != 0, from, 100);
            sink = last(100);
        }
        measured(from, System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9));
    }
}
