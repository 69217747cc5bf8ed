import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Makes work for the garbage collector. It obeys a command a line, and answers "done". */
public class Garbage {
    static final byte[][] recent = new byte[12_000][];
    static final List<byte[]> kept = new ArrayList<>();
    static volatile Object sink;

    /** An eighth of the arrays lives long enough to be promoted. */
    static void churn(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) {
            byte[] array = new byte[1008];
            sink = array;
            if (i % 8 == 0) {
                recent[i / 8 % recent.length] = array;
            }
        }
    }

    static void keep(int megabytes) {
        for (int i = 0; i < megabytes * 64; i++) {
            kept.add(new byte[16 * 1024]);
        }
    }

    static void fill() {
        try {
            keep(Integer.MAX_VALUE / 64);
        } catch (OutOfMemoryError expected) {
            for (int i = 0; i < 160; i++) {
                kept.remove(kept.size() - 1);
            }
        }
    }

    /** Leaves not a byte, and answers without allocating. Then it waits for the end of its input. */
    static void choke() throws IOException {
        byte[] done = "done\n".getBytes("UTF-8");
        FileOutputStream output = new FileOutputStream(FileDescriptor.out);
        FileInputStream input = new FileInputStream(FileDescriptor.in);
        // Linking a call allocates.
        output.write(done, 0, 0);
        input.read(done, 0, 0);
        Object[] chain = null;
        try {
            while (true) {
                chain = new Object[] {chain, new long[30]};
            }
        } catch (OutOfMemoryError expected) {
            output.write(done, 0, done.length);
            input.read(done, 0, 1);
        }
        sink = chain;
    }

    static void startThreads(int count) {
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(() -> {
                while (true) {
                    java.util.concurrent.locks.LockSupport.park();
                }
            });
            thread.setDaemon(true);
            thread.start();
        }
    }

    static void obey(String command, int amount) throws IOException {
        switch (command) {
            case "churn": churn(amount); break;
            case "humongous": sink = new byte[amount << 20]; break;
            case "keep": keep(amount); break;
            case "fill": fill(); break;
            case "choke": choke(); break;
            case "drop": kept.clear(); break;
            case "gc": System.gc(); break;
            case "stacks": sink = Thread.getAllStackTraces(); break;
            case "threads": startThreads(amount); break;
            case "truth":
                System.out.println(ManagementFactory.getThreadMXBean().getThreadCount() + " "
                        + ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() + " "
                        + Runtime.getRuntime().maxMemory());
                break;
            default: throw new IllegalArgumentException(command);
        }
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null;) {
            String[] words = line.split(" ");
            obey(words[0], words.length > 1 ? Integer.parseInt(words[1]) : 0);
            System.out.println("done");
        }
    }
}
