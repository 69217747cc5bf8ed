import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Leaks memory outside the heap. It obeys a command a line, with an amount, and answers "done". */
public class NativeLeaks {
    static final List<Object> kept = new ArrayList<>();

    static void direct(int megabytes) {
        for (int i = 0; i < megabytes * 4; i++) {
            kept.add(ByteBuffer.allocateDirect(i % 2 == 0 ? 480 << 10 : 32 << 10));
        }
    }

    static void mapped(int megabytes) throws Exception {
        map(FileChannel.MapMode.READ_WRITE, megabytes / 2);
        map(FileChannel.MapMode.PRIVATE, megabytes / 2);
    }

    static void map(FileChannel.MapMode mode, int megabytes) throws Exception {
        File path = File.createTempFile("mapped", ".bin", new File("."));
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            ByteBuffer buffer = file.getChannel().map(mode, 0, megabytes << 20);
            for (int at = 0; at < buffer.capacity(); at += 4096) {
                buffer.put(at, (byte) 1);
            }
            kept.add(buffer);
        }
    }

    static void descend(int depth, CountDownLatch arrived) {
        if (depth > 0) {
            descend(depth - 1, arrived);
        }
        arrived.countDown();
        while (true) {
            LockSupport.park();
        }
    }

    static void threads(int count) throws InterruptedException {
        CountDownLatch arrived = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            Thread thread = new Thread(() -> descend(1000, arrived));
            thread.setDaemon(true);
            thread.start();
        }
        arrived.await();
    }

    static void classes(int count) throws Exception {
        URL[] path = {NativeLeaks.class.getProtectionDomain().getCodeSource().getLocation()};
        for (int i = 0; i < count; i++) {
            kept.add(new URLClassLoader(path, null).loadClass("NativeLeaks"));
        }
    }

    static Object callUnsafe(String name, Object... arguments) throws Exception {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        Class<?>[] types = {long.class, long.class, byte.class};
        instance.setAccessible(true);
        return unsafe.getMethod(name, java.util.Arrays.copyOf(types, arguments.length))
                .invoke(instance.get(null), arguments);
    }

    static long touchedBlock(long size) throws Exception {
        long address = (Long) callUnsafe("allocateMemory", size);
        callUnsafe("setMemory", address, size, (byte) 1);
        return address;
    }

    /** Half of it in blocks that are mappings of their own. */
    static void malloc(int megabytes) throws Exception {
        touchedBlock((long) megabytes << 19);
        for (int i = 0; i < megabytes * 8; i++) {
            touchedBlock(64 << 10);
        }
    }

    /** Blocks of the arenas, of which only the first page is ever touched. */
    static void untouched(int megabytes) throws Exception {
        for (int i = 0; i < megabytes * 10; i++) {
            callUnsafe("allocateMemory", 100L << 10);
        }
    }

    /** A small block after each freed one keeps malloc from giving it back. */
    static void fragment(int megabytes) throws Exception {
        long[] blocks = new long[megabytes * 17];
        for (int i = 0; i < blocks.length; i++) {
            blocks[i] = touchedBlock(64 << 10);
        }
        for (int i = 0; i < blocks.length; i++) {
            if (i % 17 != 16) {
                callUnsafe("freeMemory", blocks[i]);
            }
        }
    }

    /** Leaves so many thousand small holes, freed in no order. */
    static void holes(int thousands) throws Exception {
        List<Object> blocks = new ArrayList<>();
        for (int i = 0; i < thousands * 1000; i++) {
            blocks.add(callUnsafe("allocateMemory", 200L));
            callUnsafe("allocateMemory", 200L);
        }
        java.util.Collections.shuffle(blocks, new java.util.Random(1));
        for (Object block : blocks) {
            callUnsafe("freeMemory", block);
        }
    }

    /** Prints the nanoseconds of the longest call to malloc in so many seconds. */
    static void watch(int seconds) throws Exception {
        long longest = 0;
        for (int i = 0; i < seconds * 1000; i++) {
            Thread.sleep(1);
            long start = System.nanoTime();
            callUnsafe("freeMemory", callUnsafe("allocateMemory", 4000L));
            longest = Math.max(longest, System.nanoTime() - start);
        }
        System.out.println("longest " + longest);
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null;) {
            String[] words = line.split(" ");
            NativeLeaks.class.getDeclaredMethod(words[0], int.class)
                    .invoke(null, Integer.parseInt(words[1]));
            System.out.println("done");
        }
    }
}
