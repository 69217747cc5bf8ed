package sonde.maven;

import java.io.IOException;
import java.util.Properties;

/**
 * Gives the agent to the JVMs that Surefire and Failsafe fork.
 *
 * <p>Their argLine may be fixed in the POM or on the command line, and JaCoCo uses it too. So the
 * flag goes into their debug property, whose text they append to whatever the argLine is.
 */
public final class TestsMojo extends SondeMojo {
    private String options;

    @Override
    void run() throws IOException, InterruptedException {
        String flag = "'" + prepareAgent(options).replace("'", "'\"'\"'") + "'";
        Properties properties = project.getProperties();
        for (String key : new String[] {"maven.surefire.debug", "maven.failsafe.debug"}) {
            String before = properties.getProperty(key, "");
            properties.setProperty(key, before.startsWith("-") ? before + " " + flag : flag);
        }
    }
}
