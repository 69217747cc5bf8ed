import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Virtual threads that change carriers in the middle of their calls. */
public final class VirtualCalls {
    private VirtualCalls() {}

    static void inner() {
        Thread.yield();
    }

    static void outer() {
        for (int i = 0; i < 5; i++) {
            inner();
        }
    }

    public static void main(String[] args) {
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < Integer.parseInt(args[0]); i++) {
                executor.execute(VirtualCalls::outer);
            }
        }
    }
}
