import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** Computes, allocates and retains PERCENT of its usual amounts; or only dumps its heap to FILE. */
public final class Scaled {
    private static volatile Object sink;

    private final long[][] rows;

    private Scaled(int percent) {
        rows = new long[100 * percent][50];
    }

    public static void main(String[] args) throws IOException {
        int percent = Integer.parseInt(args[0]);
        Scaled kept = new Scaled(percent);
        if (args.length > 1) {
            sink = kept;
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
            return;
        }
        for (int i = 0; i < 20 * percent; i++) {
            sink = Busy.hot(kept.rows.length + i);
            for (int j = 0; j < 200; j++) {
                sink = new byte[1000];
            }
        }
    }
}
