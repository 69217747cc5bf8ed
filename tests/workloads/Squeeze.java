import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Random;
import java.util.zip.Deflater;

/** Compresses in JNI critical sections nearly all the time, and makes garbage for each line. */
public final class Squeeze {
    private static volatile Object sink;

    private Squeeze() {}

    static final class Scrap {}

    static void compress() {
        byte[] input = new byte[200_000];
        byte[] output = new byte[300_000];
        new Random(1).nextBytes(input);
        for (Deflater deflater = new Deflater(); ; deflater.reset()) {
            deflater.setInput(input);
            deflater.finish();
            deflater.deflate(output);
        }
    }

    public static void main(String[] args) throws IOException {
        Thread thread = new Thread(Squeeze::compress);
        thread.setDaemon(true);
        thread.start();
        System.out.println("ready");
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        while (lines.readLine() != null) {
            sink = new Scrap();
            sink = null;
            System.out.println("done");
        }
    }
}
