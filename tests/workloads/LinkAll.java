import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.stream.Stream;

/** Links, and so verifies, every class of some jars, or of "java.base". Prints what fails. */
public final class LinkAll {
    private static int linked;

    private LinkAll() {}

    private static Path rootOf(String source) throws IOException {
        Path runtime = Paths.get(System.getProperty("java.home"), "lib", "rt.jar");
        if (source.equals("java.base") && !Files.exists(runtime)) {
            return FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        }
        Path jar = source.equals("java.base") ? runtime : Paths.get(source);
        return FileSystems.newFileSystem(jar, (ClassLoader) null).getPath("/");
    }

    private static void link(String file) {
        if (!file.endsWith(".class") || file.contains("-")) {
            return;
        }
        String name = file.substring(0, file.length() - ".class".length()).replace('/', '.');
        try {
            Class.forName(name, false, LinkAll.class.getClassLoader()).getDeclaredConstructors();
            linked++;
        } catch (VerifyError | ClassFormatError e) {
            System.out.println("invalid " + name + ": " + e);
        } catch (ClassNotFoundException | LinkageError e) {
            System.out.println("incomplete " + name);
        }
    }

    public static void main(String[] args) throws IOException {
        for (String source : args) {
            Path root = rootOf(source);
            try (Stream<Path> files = Files.walk(root)) {
                files.map(file -> root.relativize(file).toString()).sorted().forEach(LinkAll::link);
            }
        }
        System.out.println("linked " + linked);
    }
}
