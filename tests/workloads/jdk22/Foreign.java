import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** For the given seconds, calls the C library's qsort with a comparison that is written in Java. */
public final class Foreign {
    private static volatile long sink;

    private Foreign() {}

    static int compare(MemorySegment first, MemorySegment second) {
        sink = Busy.hot(sink);
        return 0;
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Throwable {
        Linker linker = Linker.nativeLinker();
        MethodHandle sort = linker.downcallHandle(linker.defaultLookup().find("qsort").orElseThrow(),
                FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.JAVA_LONG,
                        ValueLayout.JAVA_LONG, ValueLayout.ADDRESS));
        FunctionDescriptor type =
                FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.ADDRESS, ValueLayout.ADDRESS);
        MemorySegment compare = linker.upcallStub(
                MethodHandles.lookup().findStatic(Foreign.class, "compare", type.toMethodType()), type,
                Arena.global());
        MemorySegment values = Arena.global().allocate(64);
        for (long end = CpuTime.after(args[0]); CpuTime.now() < end;) {
            sort.invokeExact(values, 8L, 8L, compare);
        }
    }
}
