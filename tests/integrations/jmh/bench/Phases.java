package bench;

import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.CompilerControl;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/**
 * Runs one method while it warms up, and another while it is measured. The first stays out of line,
 * so that no instruction which the compiler shares between them can be taken for it.
 */
@State(Scope.Thread)
public class Phases {
    @Param({"a/b, 5%p"})
    public String text;

    @CompilerControl(CompilerControl.Mode.DONT_INLINE)
    static int warm(String text) {
        return java.util.regex.Pattern.compile(text).flags();
    }

    static int measured(String text) {
        return text.repeat(1000).hashCode();
    }

    @Benchmark
    public int run(IterationParams iteration) {
        return iteration.getType() == IterationType.WARMUP ? warm(text) : measured(text);
    }
}
