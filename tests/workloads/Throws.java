/** Creates known numbers of exceptions. */
public final class Throws {
    private static volatile Object sink;

    /** Has no stack trace, as those that steer control flow do. */
    static final class Signal extends RuntimeException {
        private static final long serialVersionUID = 1;

        Signal() {
            super(null, null, false, false);
        }
    }

    static final class Account {
        Account() {
            sink = new IllegalStateException("closed");
        }
    }

    private Throws() {}

    public static void main(String[] args) throws Exception {
        Script.serve(Throws.class);
    }

    static void signal() {
        throw new Signal();
    }

    static int divide(int divisor) {
        return 1 / divisor;
    }

    static String known() {
        for (int i = 0; i < 20_000; i++) {
            try {
                signal();
            } catch (Signal e) {
                sink = e;
            }
        }
        for (int i = 0; i < 30; i++) {
            sink = new Account();
        }
        try {
            sink = divide(0);
        } catch (ArithmeticException e) {
            return e.getStackTrace()[0].getMethodName();
        }
        return "";
    }

    static int recurse(int depth) {
        sink = depth % 64 == 0 ? new Signal() : null;
        return recurse(depth + 1) + 1;
    }

    static String overflow() {
        try {
            return "" + recurse(0);
        } catch (StackOverflowError e) {
            return "overflowed";
        }
    }
}
