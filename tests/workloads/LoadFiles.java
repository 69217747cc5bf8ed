import java.nio.file.Files;
import java.nio.file.Paths;

/** Defines each class file in its arguments, and runs its main(). Prints what the JVM refuses. */
public final class LoadFiles extends ClassLoader {
    private LoadFiles() {}

    public static void main(String[] args) throws Exception {
        for (String file : args) {
            byte[] bytes = Files.readAllBytes(Paths.get(file));
            String name = Paths.get(file).getFileName().toString().replace(".class", "");
            try {
                new LoadFiles().defineClass(name, bytes, 0, bytes.length)
                        .getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            } catch (LinkageError e) {
                System.out.println(name + ": " + e.getClass().getSimpleName());
            }
        }
    }
}
