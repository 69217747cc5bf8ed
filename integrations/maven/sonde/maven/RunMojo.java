package sonde.maven;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.plugin.MojoFailureException;

/** Profiles a main class, in a JVM of its own with the project's runtime class path. */
public final class RunMojo extends SondeMojo {
    private String options;
    private String mainClass;
    private String[] arguments = {};
    private String[] jvmArguments = {};

    @Override
    void run() throws IOException, InterruptedException, MojoFailureException {
        List<String> words = new ArrayList<>();
        Collections.addAll(words, System.getProperty("java.home") + "/bin/java", prepareAgent(options));
        Collections.addAll(words, jvmArguments);
        Collections.addAll(words, "-cp", classPath(), mainClass);
        Collections.addAll(words, arguments);

        int status = call(words, System.out::println);
        if (status != 0) {
            throw new MojoFailureException(mainClass + " ended with status " + status + ".");
        }
    }

    private String classPath() throws IOException {
        try {
            return String.join(File.pathSeparator, project.getRuntimeClasspathElements());
        } catch (DependencyResolutionRequiredException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
