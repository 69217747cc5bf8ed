import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Defines its own copy of a workload's class, which is compiled and unloaded on its own. */
final class Copier extends ClassLoader {
    private Copier() {}

    static Object newInstance(Class<?> original) {
        try {
            String file = original.getName() + ".class";
            byte[] bytes = Files.readAllBytes(Paths.get(Copier.class.getResource(file).toURI()));
            return new Copier().defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (ReflectiveOperationException | java.net.URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
