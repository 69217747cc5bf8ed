import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.ToolProvider;

/** Runs javac on a folder's sources for the given seconds of CPU time: SECONDS SOURCES OUTPUT. */
public final class Compile {
    private Compile() {}

    public static void main(String[] args) {
        List<String> arguments =
                new ArrayList<>(Arrays.asList("-encoding", "UTF-8", "-nowarn", "-d", args[2]));
        for (File file : new File(args[1]).listFiles((folder, name) -> name.endsWith(".java"))) {
            arguments.add(file.getPath());
        }
        for (long end = CpuTime.after(args[0]); CpuTime.now() < end;) {
            String[] array = arguments.toArray(new String[0]);
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, array) != 0) {
                System.exit(1);
            }
        }
    }
}
