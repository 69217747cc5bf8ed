package sonde.eclipse;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Platform;
import org.eclipse.core.runtime.Status;

/** The Sonde that "sonde integrate eclipse" named in dropins/sonde.conf. */
record Installation(Path command, String agent) {
    private static final String KEY = "command=";

    static Installation find() throws CoreException {
        Path note = Path.of(Platform.getInstallLocation().getURL().getPath(), "dropins/sonde.conf");
        try {
            Path command = Files.readAllLines(note).stream()
                    .filter(line -> line.startsWith(KEY))
                    .map(line -> Path.of(line.substring(KEY.length())))
                    .findFirst()
                    .orElseThrow(() -> new IOException(note + " names no command"));
            Process process = new ProcessBuilder(command.toString(), "agent-path").start();
            String agent = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            if (agent.isBlank()) {
                throw new IOException(command + " has no agent");
            }
            return new Installation(command, agent.strip());
        } catch (IOException e) {
            throw failure("Sonde was not found. Run \"sonde integrate eclipse\" again.", e);
        }
    }

    static CoreException failure(String message, Exception cause) {
        return new CoreException(new Status(IStatus.ERROR, Installation.class, message, cause));
    }

    void openViewer(String source) throws IOException {
        new ProcessBuilder(command.resolveSibling("sonde-viewer").toString(), source)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }
}
