package sonde.maven;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.maven.plugin.MojoFailureException;

/** Fails the build if its recordings are worse than a baseline, as "sonde diff" judges them. */
public final class CheckMojo extends SondeMojo {
    private static final int OVER_LIMIT = 3;

    private File baseline;
    private String failOver;
    private String view;
    private String method;
    private String figure;

    @Override
    void run() throws IOException, InterruptedException, MojoFailureException {
        if (recordings().length == 0) {
            throw new MojoFailureException("Nothing was recorded in " + directory
                    + ". Run sonde:run, or sonde:tests with tests that fork, before sonde:check.");
        }
        List<String> words = new ArrayList<>();
        Collections.addAll(words, command, "diff", baseline.getPath(), directory.getPath(), view,
                "--fail-over", failOver, "--limit", "15");
        if (method != null) {
            Collections.addAll(words, "--method", method);
        }
        if (figure != null) {
            Collections.addAll(words, "--figure", figure);
        }

        int status = call(words, getLog()::info);
        if (status != 0) {
            throw new MojoFailureException(status == OVER_LIMIT
                    ? "The profile is more than " + failOver + " worse than " + baseline + "."
                    : "Could not compare with " + baseline + "; the lines above say why.");
        }
    }
}
