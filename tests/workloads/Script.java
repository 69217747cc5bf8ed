import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** What the workloads about threads share. */
public final class Script {
    /** Work that may throw. */
    public interface Task {
        void run() throws Exception;
    }

    private Script() {}

    /** Each line of input names a static method without arguments. Prints "done" and its result. */
    public static void serve(Class<?> scenes) throws Exception {
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Method scene = scenes.getDeclaredMethod(line);
            scene.setAccessible(true);
            System.out.println("done " + scene.invoke(null));
        }
    }

    public static Runnable unchecked(Task task) {
        return () -> {
            try {
                task.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }

    public static Thread start(String name, Task task) {
        Thread thread = new Thread(unchecked(task), name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Runs the task on threads named "NAME-0" and up, and waits for them. */
    public static void together(String name, int count, Task task) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(start(name + "-" + i, task));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    public static void awaitStop(Thread thread) throws InterruptedException {
        while (thread.getState() != Thread.State.BLOCKED
                && thread.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
    }

    public static long time(Task task) throws Exception {
        long start = System.nanoTime();
        task.run();
        return System.nanoTime() - start;
    }

    public static long spin(long millis) {
        long value = 1;
        for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() < end; ) {
            for (int i = 0; i < 1000; i++) {
                value = value * 6364136223846793005L + (value >>> 33);
            }
        }
        return value;
    }
}
