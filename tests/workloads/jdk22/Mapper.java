import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/** On a line of input, maps and touches 64 MB as a native library's own allocator would. */
public class Mapper {
    @SuppressWarnings("restricted")
    public static void main(String[] arguments) throws Throwable {
        final long size = 64 << 20;
        final int readAndWrite = 3;
        final int privateAndAnonymous = 0x22;
        Linker linker = Linker.nativeLinker();
        var mmap = linker.downcallHandle(linker.defaultLookup().find("mmap").orElseThrow(),
                FunctionDescriptor.of(ValueLayout.ADDRESS, ValueLayout.JAVA_LONG,
                        ValueLayout.JAVA_LONG, ValueLayout.JAVA_INT, ValueLayout.JAVA_INT,
                        ValueLayout.JAVA_INT, ValueLayout.JAVA_LONG));

        System.out.println("ready");
        while (System.in.read() >= 0) {
            var memory = (MemorySegment) mmap.invoke(0L, size, readAndWrite, privateAndAnonymous, -1, 0L);
            memory.reinterpret(size).fill((byte) 1);
            // Data that looks like the head of a block of glibc's malloc.
            for (long at = 1 << 20; at < size; at += 9 << 20) {
                memory.reinterpret(size).set(ValueLayout.JAVA_LONG, at, 0);
                memory.reinterpret(size).set(ValueLayout.JAVA_LONG, at + 8, (8 << 20) + 2);
            }
            System.out.println("done");
        }
    }
}
