package sonde.jmh;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.TextResult;
import org.openjdk.jmh.runner.IterationType;
import sonde.api.Sonde;
import sonde.api.Span;

/**
 * Records the measured iterations: {@code -prof 'sonde.jmh.SondeProfiler:dir=out;cpu;alloc'}.
 * Each benchmark gets a folder, and each fork a file in it.
 *
 * <p>JMH makes one of these in the host for each benchmark, for the fork's flags, and one in the fork.
 */
@SuppressWarnings("rawtypes") // JMH's own signatures
public final class SondeProfiler implements ExternalProfiler, InternalProfiler {
    private final List<String> options = new ArrayList<>();
    private Path root = Paths.get("sonde-jmh");
    private Path agent;
    private int forks;
    private int iterations;
    private Span span;

    public SondeProfiler(String line) throws ProfilerException {
        for (String item : line.split(";")) {
            if (item.startsWith("dir=")) {
                root = Paths.get(item.substring("dir=".length()));
            } else if (item.startsWith("agent=")) {
                agent = Paths.get(item.substring("agent=".length()));
            } else if (!item.isEmpty()) {
                options.add(item);
            }
        }
        if (options.stream().allMatch(item -> item.contains("="))) {
            options.add("cpu");
        }
        agent = agent != null ? agent : installedAgent();
        if (!Files.isRegularFile(agent)) {
            throw new ProfilerException(agent + " is missing. Add agent=$(sonde agent-path).");
        }
    }

    private static Path installedAgent() throws ProfilerException {
        try {
            return Paths.get(SondeProfiler.class.getProtectionDomain().getCodeSource().getLocation().toURI())
                    .resolve("../../../lib/sonde/libsonde.so")
                    .normalize();
        } catch (URISyntaxException e) {
            throw new ProfilerException(e);
        }
    }

    private Path folder(BenchmarkParams benchmark) {
        return root.toAbsolutePath().resolve(benchmark.id().replace('/', '_'));
    }

    @Override
    public String getDescription() {
        return "Sonde, for the measured iterations";
    }

    @Override
    public Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark) {
        return Collections.emptyList();
    }

    /** The modes run from the start, so that tracing is warmed up with the benchmark. */
    @Override
    public Collection<String> addJVMOptions(BenchmarkParams benchmark) {
        String file = folder(benchmark).toString().replace("%", "%%").replace(",", ",,");
        return Collections.singletonList("-agentpath:" + agent.toAbsolutePath() + "="
                + String.join(",", options) + ",file=" + file + "/fork-%p.sonde");
    }

    /** The forks of an earlier run would count as repetitions of this one. */
    private static void setAside(Path folder) throws IOException {
        for (int number = 1; Files.exists(folder); number++) {
            Path aside = Paths.get(folder + "." + number);
            if (!Files.exists(aside)) {
                Files.move(folder, aside);
            }
        }
    }

    @Override
    public void beforeTrial(BenchmarkParams benchmark) {
        try {
            if (forks++ == 0) {
                setAside(folder(benchmark));
            }
            Files.createDirectories(folder(benchmark));
        } catch (IOException e) {
            throw new IllegalStateException("Could not make " + folder(benchmark), e);
        }
    }

    @Override
    public Collection<? extends Result> afterTrial(BenchmarkResult result, long pid, File out, File err) {
        Path file = folder(result.getParams()).resolve("fork-" + pid + ".sonde");
        if (forks <= result.getParams().getWarmupForks()) {
            file.toFile().delete();
            return Collections.emptyList();
        }
        return Collections.singletonList(new TextResult("Saved " + file + "\n", "sonde"));
    }

    @Override
    public boolean allowPrintOut() {
        return true;
    }

    @Override
    public boolean allowPrintErr() {
        return true;
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        if (iteration.getType() != IterationType.MEASUREMENT) {
            return;
        }
        if (!(iterations++ == 0 ? Sonde.reset() : Sonde.resume())) {
            throw new IllegalStateException("Sonde needs a forked JVM. Leave out -f 0.");
        }
        span = Sonde.span("iteration");
    }

    @Override
    public Collection<? extends Result> afterIteration(BenchmarkParams benchmark,
            IterationParams iteration, IterationResult result) {
        if (span != null) {
            span.close();
            Sonde.pause();
        }
        return Collections.emptyList();
    }
}
