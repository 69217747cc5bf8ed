import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import sonde.api.Sonde;
import sonde.api.Span;

/** Does what each line of its input says, and answers with a line that starts with "= ". */
public final class Steered {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final List<byte[]> HOARD = new ArrayList<>();
    private static volatile long sink;

    private Steered() {}

    private static long burn() {
        long end = THREADS.getCurrentThreadCpuTime() + 200_000_000L;
        while (THREADS.getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 100_000; i++) {
                sink += i;
            }
        }
        return 0;
    }

    static long first() {
        return burn();
    }

    static long second() {
        return burn();
    }

    private static int exhaust() {
        try {
            for (;;) {
                HOARD.add(new byte[1 << 16]);
            }
        } catch (OutOfMemoryError e) {
            HOARD.clear();
            return 0;
        }
    }

    private static int hoard(int megabytes) {
        for (int i = 0; i < megabytes * 16; i++) {
            HOARD.add(new byte[1 << 16]);
        }
        System.gc();
        return 0;
    }

    private static Object obey(String verb, String rest) {
        switch (verb) {
            case "first": return first();
            case "second": return second();
            case "exhaust": return exhaust();
            case "hoard": return hoard(Integer.parseInt(rest));
            case "active": return Sonde.isActive();
            case "start": return Sonde.start(rest.split(" "));
            case "stop": return Sonde.stop();
            case "pause": return Sonde.pause();
            case "resume": return Sonde.resume();
            case "reset": return Sonde.reset();
            case "save": return Sonde.snapshot(Paths.get(rest)).map(Object::toString).orElse("none");
            case "mark":
                Sonde.mark(rest);
                return 0;
            case "span":
                try (Span span = Sonde.span(rest)) {
                    return second();
                }
            default: throw new IllegalArgumentException(verb);
        }
    }

    public static void main(String[] args) throws IOException {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null;) {
            String[] words = line.split(" ", 2);
            System.out.println("= " + obey(words[0], words.length > 1 ? words[1] : ""));
        }
    }
}
