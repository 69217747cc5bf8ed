import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * Does all that is hard on a profiler, each in a thread of its own, and exits in mid-stride when its
 * input ends. Every round of a task must give the same result. Run it as a Java agent too.
 */
public final class Torment {
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static Instrumentation instrumentation;
    private static volatile Object sink;
    private static volatile int restMillis = 1; // between the rounds of a task
    private static volatile boolean starving; // from then on, any task may fail

    private Torment() {}

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    /** Loaded again and again. Each copy also invalidates the compiled code that calls it. */
    public static final class Guest implements IntUnaryOperator {
        public Guest() {}

        @Override
        public int applyAsInt(int value) {
            return value * 31 + (value >>> 7);
        }
    }

    static final class Redefined {
        static int step(int value) {
            return value * 17 + 1;
        }
    }

    static Object unload() throws Exception {
        URL home = Torment.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {home}, null)) {
            IntUnaryOperator guest =
                    (IntUnaryOperator)
                            loader.loadClass("Torment$Guest").getConstructor().newInstance();
            int value = 1;
            for (int i = 0; i < 100_000; i++) {
                value = guest.applyAsInt(value);
            }
            return value;
        }
    }

    static Object redefine() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = Torment.class.getResourceAsStream("Torment$Redefined.class")) {
            for (int b; (b = in.read()) >= 0; ) {
                bytes.write(b);
            }
        }
        int value = 1;
        for (int i = 0; i < 200_000; i++) {
            value = Redefined.step(value);
        }
        instrumentation.redefineClasses(new ClassDefinition(Redefined.class, bytes.toByteArray()));
        Thread.sleep(100);
        return value;
    }

    static int descend(int depth) {
        return descend(depth + 1) + 1;
    }

    static Object overflow() {
        try {
            return descend(0);
        } catch (StackOverflowError e) {
            return e.getStackTrace()[50].getMethodName();
        }
    }

    static void contend(int[] total) {
        synchronized (Torment.class) {
            Thread.yield();
        }
        LOCK.lock();
        try {
            Thread.yield();
            total[0]++;
        } finally {
            LOCK.unlock();
        }
    }

    static Thread start(Runnable task, boolean virtual) throws ReflectiveOperationException {
        for (Method method : Thread.class.getMethods()) {
            if (virtual && method.getName().equals("startVirtualThread")) {
                return (Thread) method.invoke(null, task);
            }
        }
        Thread thread = new Thread(task);
        thread.start();
        return thread;
    }

    static Object churn(boolean virtual) throws Exception {
        int[] total = {0};
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            threads.add(start(() -> contend(total), virtual));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return total[0];
    }

    static Object compress() {
        byte[] input = new byte[200_000];
        byte[] output = new byte[300_000];
        new java.util.Random(1).nextBytes(input);
        Deflater deflater = new Deflater();
        deflater.setInput(input);
        deflater.finish();
        CRC32 crc = new CRC32();
        crc.update(output, 0, deflater.deflate(output));
        deflater.end();
        return crc.getValue();
    }

    static Object spawn() throws Exception {
        Process process = new ProcessBuilder("sh", "-c", "exit 7").inheritIO().start();
        Thread.sleep(50);
        return process.waitFor();
    }

    static Object collect() throws InterruptedException {
        Thread.sleep(700);
        System.gc();
        return "collected";
    }

    static void repeat(String name, Callable<Object> task, CountDownLatch warm) {
        try {
            Object first = task.call();
            warm.countDown();
            for (Object result = first; result.equals(first); ) {
                Thread.sleep(restMillis);
                result = task.call();
            }
            throw new IllegalStateException("another result");
        } catch (Exception | Error e) {
            if (!starving) {
                System.out.println(name + " threw " + e);
            }
        }
    }

    static void starve() {
        starving = true;
        for (int round = 0; round < 3; round++) {
            try {
                for (Object[] chain = null; ; sink = chain) {
                    chain = new Object[] {chain, new byte[64 << 10]};
                }
            } catch (OutOfMemoryError e) {
                sink = null;
            }
        }
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Map<String, Callable<Object>> tasks = new LinkedHashMap<>();
        tasks.put("unload", Torment::unload);
        tasks.put("redefine", Torment::redefine);
        tasks.put("overflow", Torment::overflow);
        tasks.put("threads", () -> churn(false));
        tasks.put("virtual", () -> churn(true));
        tasks.put("native", Torment::compress);
        tasks.put("spawn", Torment::spawn);
        tasks.put("collect", Torment::collect);
        CountDownLatch warm = new CountDownLatch(tasks.size());
        Thread.setDefaultUncaughtExceptionHandler(
                (thread, e) -> {
                    if (!starving) {
                        e.printStackTrace(System.out);
                    }
                });
        tasks.forEach(
                (name, task) ->
                        new Thread(null, () -> repeat(name, task, warm), name, 256 << 10).start());
        warm.await();
        System.out.println("ready");
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = lines.readLine()) != null; ) {
            if (line.equals("starve")) {
                starve();
            } else {
                restMillis = Integer.parseInt(line);
            }
        }
        System.out.println("done");
        System.exit(0);
    }
}
