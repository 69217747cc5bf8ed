import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/**
 * Spends the given seconds of CPU time where stacks are hardest to follow: in stubs, intrinsics,
 * megamorphic calls, tiny methods and exceptions.
 */
public final class Tangle {
    interface Shape {
        int area(int scale);
    }

    abstract static class Base implements Shape {
        abstract int edge(int scale);
    }

    static final class Square extends Base {
        @Override public int area(int scale) { return scale * scale; }
        @Override int edge(int scale) { return 4 * scale; }
    }

    static final class Circle extends Base {
        @Override public int area(int scale) { return 3 * scale * scale; }
        @Override int edge(int scale) { return 6 * scale; }
    }

    static final class Line extends Base {
        @Override public int area(int scale) { return 0; }
        @Override int edge(int scale) { return scale; }
    }

    static final class Pair extends Base {
        @Override public int area(int scale) { return BASES[scale & 1].area(scale) + 1; }
        @Override int edge(int scale) { return BASES[scale & 1].edge(scale) + 1; }
    }

    private static final Base[] BASES = {new Square(), new Circle(), new Line(), new Pair()};
    private static final Shape[] SHAPES = Arrays.copyOf(BASES, 4, Shape[].class);
    private static final RuntimeException PROBLEM = new IllegalStateException();

    private final byte[] bytes = new byte[2048];
    private final Object[] objects = new Object[256];
    private final MessageDigest digest = MessageDigest.getInstance("SHA-256");
    private final Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
    private final Method method = Tangle.class.getDeclaredMethod("reflected", int.class);
    private final MethodHandle handle = MethodHandles.lookup()
            .findStatic(Tangle.class, "handled", MethodType.methodType(int.class, int.class));
    private long sum;

    private Tangle() throws Exception {
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"));
    }

    void interfaces() {
        for (int i = 0; i < 2000; i++) {
            sum += SHAPES[i * i >> 3 & 3].area(i);
        }
    }

    void virtuals() {
        for (int i = 0; i < 2000; i++) {
            sum += BASES[i * i >> 3 & 3].edge(i);
        }
    }

    void copies() {
        for (int i = 0; i < 100; i++) {
            System.arraycopy(bytes, i, bytes, 1000, 900);
            System.arraycopy(objects, i, objects, 128, 100);
            objects[i] = new int[i];
        }
    }

    void mathematics() {
        for (int i = 1; i < 100; i++) {
            sum += (long) (Math.pow(i, 1.1) + Math.sin(i) + Math.log(i) + Math.exp(1.0 / i));
            sum += System.nanoTime() & 1;
        }
    }

    void cryptography() throws Exception {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, bytes.length);
        sum += crc.getValue() + digest.digest(bytes)[0] + cipher.doFinal(bytes, 0, 256)[0];
        BigInteger big = BigInteger.valueOf(sum | 1).shiftLeft(1000).add(BigInteger.TEN);
        sum += big.multiply(big.add(BigInteger.ONE)).intValue();
    }

    static int thrower(int depth) {
        if (depth == 0) {
            throw PROBLEM;
        }
        return thrower(depth - 1) + 1;
    }

    void exceptions() {
        try {
            sum += thrower(6);
        } catch (IllegalStateException e) {
            sum++;
        }
    }

    synchronized int locked(int i) {
        return objects[i].hashCode();
    }

    static int reflected(int i) {
        return i + 1;
    }

    static int handled(int i) {
        return i + 2;
    }

    void indirections() throws Throwable {
        for (int i = 0; i < 50; i++) {
            sum += locked(i) + (Integer) method.invoke(null, i) + (int) handle.invokeExact(i);
        }
    }

    void round() throws Throwable {
        interfaces();
        virtuals();
        copies();
        mathematics();
        cryptography();
        exceptions();
        indirections();
    }

    public static void main(String[] args) throws Throwable {
        Tangle tangle = new Tangle();
        long end = CpuTime.after(args[0]);
        System.out.println("ready");
        while (CpuTime.now() < end) {
            for (int i = 0; i < 10; i++) {
                tangle.round();
            }
        }
    }
}
