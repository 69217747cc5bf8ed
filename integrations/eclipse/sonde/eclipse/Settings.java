package sonde.eclipse;

import java.util.ArrayList;
import java.util.List;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.ILaunchConfiguration;

/** What a launch configuration says about profiling. */
final class Settings {
    static final String MODE = "sonde.mode";
    static final String INCLUDE = "sonde.include";
    static final String EXCLUDE = "sonde.exclude";
    static final String OPTIONS = "sonde.options";
    static final String DEFAULT_MODE = "cpu";

    private Settings() {}

    /** The list that follows -agentpath. */
    static String agentOptions(ILaunchConfiguration configuration) throws CoreException {
        List<String> options = new ArrayList<>();
        options.add(configuration.getAttribute(MODE, DEFAULT_MODE));
        options.add(option("name", configuration.getName()));
        addPatterns(options, "include", configuration.getAttribute(INCLUDE, ""));
        addPatterns(options, "exclude", configuration.getAttribute(EXCLUDE, ""));
        options.add(configuration.getAttribute(OPTIONS, "").replaceAll("^[\\s,]+|[\\s,]+$", ""));
        options.removeIf(String::isEmpty);
        return String.join(",", options);
    }

    static String option(String key, String value) {
        return key + "=" + value.replace(",", ",,");
    }

    private static void addPatterns(List<String> options, String key, String patterns) {
        for (String pattern : patterns.split("[\\s,]+")) {
            if (!pattern.isEmpty()) {
                options.add(option(key, pattern));
            }
        }
    }
}
