import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Three steady leaks, each of 400 KB a second, among five habits that only look like one. */
public class Leaks {
    static final int STEP_MS = 10;
    static final int BYTES_PER_STEP = 4096;

    static final Map<Long, long[]> sessions = new HashMap<>();
    static final List<Runnable> listeners = new ArrayList<>();
    static final ThreadLocal<List<int[]>> history = ThreadLocal.withInitial(ArrayList::new);

    static final List<Object> startUpData = new ArrayList<>();
    static final List<Object> filledCache = new ArrayList<>();
    static final Map<Long, Object> replacingCache = new LinkedHashMap<>();
    static List<Object> batch = new ArrayList<>();
    static volatile Object sink;

    static void leakInMap(long step) {
        sessions.put(step, new long[BYTES_PER_STEP / 8]);
    }

    static void leakListener() {
        char[] view = new char[BYTES_PER_STEP / 2];
        listeners.add(() -> sink = view);
    }

    static void leakInPool() {
        history.get().add(new int[BYTES_PER_STEP / 4]);
    }

    static void startUp() {
        for (int i = 0; i < 10_000; i++) {
            // Two of the leaks' classes: one in the leak's own size, and one in another.
            startUpData.add(new long[BYTES_PER_STEP / 8]);
            startUpData.add(new char[BYTES_PER_STEP / 4]);
        }
    }

    static void fillCache() {
        if (filledCache.size() < 400) {
            filledCache.add(new byte[4 * BYTES_PER_STEP]);
        }
    }

    /** An entry lasts three seconds, which gets it promoted. */
    static void replaceInCache(long step) {
        replacingCache.put(step, new byte[2 * BYTES_PER_STEP]);
        replacingCache.remove(step - 3000 / STEP_MS);
    }

    /** Once the list is promoted, it keeps its elements alive after it has been dropped. */
    static void addToBatch() {
        batch.add(new short[BYTES_PER_STEP / 2]);
        if (batch.size() == 7000 / STEP_MS) {
            batch = new ArrayList<>();
        }
    }

    static void churn() {
        for (int i = 0; i < 200; i++) {
            sink = new byte[1024];
        }
    }

    static void run(boolean leaks) throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        long begin = System.nanoTime();
        for (long step = 0;; step++) {
            if (leaks) {
                leakInMap(step);
                leakListener();
                pool.execute(Leaks::leakInPool);
            }
            fillCache();
            replaceInCache(step);
            addToBatch();
            churn();
            Thread.sleep(Math.max(0, step * STEP_MS - (System.nanoTime() - begin) / 1_000_000));
        }
    }

    /** With an argument, it leaks nothing. */
    public static void main(String[] arguments) throws IOException {
        startUp();
        new Thread(() -> {
            try {
                run(arguments.length == 0);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }).start();
        System.out.println("ready");
        while (System.in.read() >= 0) {
            continue;
        }
        System.exit(0);
    }
}
