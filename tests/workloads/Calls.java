import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Makes a known number of calls. Runs the scenarios in its arguments, or else those on its input. */
public final class Calls {
    private static final BufferedReader INPUT = new BufferedReader(new InputStreamReader(System.in));
    static volatile long sink;

    private Calls() {}

    static int fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    static int leaf(int value) {
        return value + 1;
    }

    static void leaves(int n) {
        int value = 0;
        for (int i = 0; i < n; i++) {
            value = leaf(value);
        }
        sink = value;
    }

    static void thrower(int depth) {
        if (depth == 0) {
            throw new IllegalStateException();
        }
        thrower(depth - 1);
    }

    static void catcher() {
        for (int i = 0; i < 1000; i++) {
            try {
                thrower(2);
            } catch (IllegalStateException e) {
                leaf(i);
            }
        }
    }

    static class Base {
        Base(int value) {
            if (value < 0) {
                throw new IllegalArgumentException();
            }
        }
    }

    static final class Derived extends Base {
        Derived(int value) {
            super(leaf(value));
        }
    }

    static final class Sized extends ArrayList<String> {
        private static final long serialVersionUID = 1;

        Sized(int capacity) {
            super(capacity);
        }
    }

    static void constructors() {
        for (int i = 0; i < 1000; i++) {
            try {
                sink = new Derived(i % 2 == 0 ? 1 : -5).hashCode();
                sink = new Sized(-1).size();
            } catch (IllegalArgumentException e) {
                leaf(i);
            }
        }
    }

    static synchronized void locked() {
        synchronized (INPUT) {
            sink++;
        }
    }

    static void lambdas() {
        IntUnaryOperator twice = value -> 2 * value;
        for (int i = 0; i < 500; i++) {
            sink = twice.applyAsInt(i);
            locked();
        }
    }

    static void threads() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            threads.add(new Thread(() -> leaves(500_000), "worker-" + i));
            threads.get(i).start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static int bottomless(int depth) {
        return bottomless(depth + 1) + 1;
    }

    static void overflow() {
        for (int i = 0; i < 3; i++) {
            try {
                bottomless(0);
            } catch (StackOverflowError e) {
                leaf(i);
            }
        }
    }

    /** Says "deep" at the bottom, and waits there for a line. */
    static void descend(int depth) throws Exception {
        if (depth > 0) {
            descend(depth - 1);
        } else {
            System.out.println("deep");
            INPUT.readLine();
        }
        leaf(depth);
    }

    static void left(int depth) {
        bushy(depth);
    }

    static void right(int depth) {
        bushy(depth);
    }

    /** Every call has a path of its own. */
    static void bushy(int depth) {
        if (depth > 0) {
            left(depth - 1);
            right(depth - 1);
        }
    }

    static int collatz(int value) {
        int steps = 0; // visits: 1
        while (value != 1) { // visits: 112
            if (value % 2 == 0) { // visits: 111
                value /= 2; // visits: 70
            } else if (value < 0) { // visits: 41
                return -1; // visits: 0
            } else {
                value = 3 * value + 1; // visits: 41
            }
            steps++; // visits: 111
        }
        return steps; // visits: 1
    }

    static void run(String scenario) throws Exception {
        switch (scenario) {
            case "fib": sink = fib(25); break;
            case "leaves": leaves(100_000); break;
            case "catcher": catcher(); break;
            case "constructors": constructors(); break;
            case "lambdas": lambdas(); break;
            case "threads": threads(); break;
            case "overflow": overflow(); break;
            case "descend": descend(50); break;
            case "bushy": bushy(16); break;
            case "collatz": sink = collatz(27); break;
            case "sleep": Thread.sleep(200); break;
            default: throw new IllegalArgumentException(scenario);
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        for (String scenario : args) {
            run(scenario);
        }
        for (String line; args.length == 0 && (line = INPUT.readLine()) != null; ) {
            run(line);
            System.out.println("done");
        }
    }
}
