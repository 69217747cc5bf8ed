package sonde.eclipse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Platform;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.osgi.framework.FrameworkUtil;

/**
 * One profiled launch. The agent writes a file named by its pid, so the viewer can open the running
 * application, or the file if the application ends too soon for that.
 */
final class Session {
    private static final long SHORT_RUN_MILLIS = 2000;
    private static final int KEPT_RUNS = 20;

    /** A delegate serves all launches, and asks for the JVM's arguments on the launching thread. */
    private static final ThreadLocal<String> FLAG = ThreadLocal.withInitial(() -> "");

    interface Launcher {
        void launch() throws CoreException;
    }

    private final Installation sonde = Installation.find();
    private final ILaunch launch;
    private final Path folder;

    private Session(ILaunch launch) throws CoreException {
        Path runs = Platform.getStateLocation(FrameworkUtil.getBundle(Session.class)).toFile().toPath();
        this.launch = launch;
        try {
            prune(runs);
            folder = Files.createTempDirectory(runs, "run-" + System.currentTimeMillis() + "-");
        } catch (IOException e) {
            throw Installation.failure("Could not make a folder in " + runs, e);
        }
    }

    static void run(ILaunchConfiguration configuration, ILaunch launch, Launcher launcher)
            throws CoreException {
        Session session = new Session(launch);
        String file = session.folder.toString().replace("%", "%%") + "/%n-%p.sonde";
        String flag = "-agentpath:" + session.sonde.agent() + "=" + Settings.option("file", file)
                + "," + Settings.agentOptions(configuration);
        FLAG.set(DebugPlugin.renderArguments(new String[] {flag}, null));
        try {
            launcher.launch();
        } finally {
            FLAG.remove();
        }
        Job.createSystem("Opening Sonde", session::openViewer).schedule();
    }

    static String withAgent(String arguments) {
        return FLAG.get() + " " + arguments;
    }

    private static List<Path> list(Path parent) throws IOException {
        try (Stream<Path> entries = Files.list(parent)) {
            return entries.sorted(Comparator.reverseOrder()).toList();
        }
    }

    private static void prune(Path runs) throws IOException {
        for (Path run : list(runs).stream().skip(KEPT_RUNS - 1).toList()) {
            for (Path file : list(run)) {
                Files.delete(file);
            }
            Files.delete(run);
        }
    }

    private boolean endsSoon() throws InterruptedException {
        long deadline = System.currentTimeMillis() + SHORT_RUN_MILLIS;
        while (!hasEnded() && System.currentTimeMillis() < deadline) {
            Thread.sleep(20);
        }
        return hasEnded();
    }

    private boolean hasEnded() {
        return launch.isTerminated() || !launch.hasChildren();
    }

    private void show() throws IOException, InterruptedException {
        Optional<Path> file;
        boolean ended;
        do {
            ended = endsSoon();
            file = list(folder).stream().findFirst();
        } while (file.isEmpty() && !ended);

        if (file.isPresent() && !ended) {
            sonde.openViewer(file.get().toString().replaceFirst("(?s).*-(\\d+)\\.sonde$", "$1"));
            ended = endsSoon();
        }
        if (file.isPresent() && ended) {
            sonde.openViewer(file.get().toString());
        }
    }

    private void openViewer(IProgressMonitor monitor) throws CoreException {
        try {
            show();
        } catch (IOException | InterruptedException e) {
            throw Installation.failure("sonde-viewer did not start. The recording is in " + folder, e);
        }
    }
}
