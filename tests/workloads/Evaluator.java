/** Compiled code calls a cold method, whose loop is compiled as it runs and calls that code again. */
public final class Evaluator {
    private static long state;

    private Evaluator() {}

    static void evaluate(int turns) {
        if (turns > 0) {
            loop(turns);
            return;
        }
        for (int i = 0; i < 300; i++) {
            state = state * 6364136223846793005L + (state >>> 7) + 1;
        }
    }

    static void loop(int turns) {
        for (long i = 1; i < turns; i++) {
            evaluate(0);
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 60_000; i++) {
            evaluate(i % 1000 == 0 ? 1 : 0);
        }
        evaluate(1_000_000);
    }
}
