package sonde.maven;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;

/** What the goals share. META-INF/maven/plugin.xml gives the parameters and their defaults. */
abstract class SondeMojo extends AbstractMojo {
    private static final String PREFIX = "run-";

    MavenProject project;
    String command;
    File directory;
    boolean skip;

    abstract void run() throws IOException, InterruptedException, MojoFailureException;

    @Override
    public final void execute() throws MojoExecutionException, MojoFailureException {
        try {
            if (!skip && !"pom".equals(project.getPackaging())) {
                run();
            }
        } catch (IOException | InterruptedException e) {
            throw new MojoExecutionException(e.getMessage(), e);
        }
    }

    /** Runs a program in the project's folder, and returns its exit status. */
    int call(List<String> words, Consumer<String> output) throws IOException, InterruptedException {
        Process process;
        try {
            process = new ProcessBuilder(words).directory(project.getBasedir()).redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new IOException(e.getMessage() + ". Put sonde on the PATH, or set sonde.command.", e);
        }
        process.getOutputStream().close();
        try (BufferedReader lines = new BufferedReader(
                new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8))) {
            lines.lines().forEach(output);
        }
        return process.waitFor();
    }

    File[] recordings() {
        File[] files = directory.listFiles((parent, name) -> name.matches(PREFIX + "[\\d-]+\\.sonde"));
        return files == null ? new File[0] : files;
    }

    /** Removes the last build's recordings, which would count as runs of this one. */
    String prepareAgent(String options) throws IOException, InterruptedException {
        StringBuilder agent = new StringBuilder();
        if (call(Arrays.asList(command, "agent-path"), agent::append) != 0) {
            throw new IOException(agent.toString());
        }
        Files.createDirectories(directory.toPath());
        for (File old : recordings()) {
            Files.delete(old.toPath());
        }
        getLog().info("Recording " + options + " into " + directory);
        String folder = directory.getAbsolutePath().replace("%", "%%").replace(",", ",,");
        return "-agentpath:" + agent + "=" + options + ",file=" + folder + "/" + PREFIX + "%p.sonde";
    }
}
