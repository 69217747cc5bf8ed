package sonde.eclipse;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.NullProgressMonitor;
import org.eclipse.core.runtime.Platform;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.IType;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.ui.JavaUI;
import org.eclipse.jface.text.BadLocationException;
import org.eclipse.jface.text.IRegion;
import org.eclipse.ui.IStartup;
import org.eclipse.ui.PlatformUI;
import org.eclipse.ui.texteditor.ITextEditor;

/**
 * Opens the lines that the viewer asks for, over a socket in a folder that only the user can enter.
 * A request is the line "CLASS LINE", and the answer is "opened" or "missing".
 */
public final class EditorServer implements IStartup {
    @Override
    public void earlyStartup() {
        Thread thread = new Thread(EditorServer::serve, "Sonde editor server");
        thread.setDaemon(true);
        thread.start();
    }

    /** Of several Eclipses, the one that started last gets the requests. */
    private static Path makeSocketPath() throws IOException {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getenv("HOME") + "/.cache");
        Path folder = Files.createDirectories(Path.of(cache, "sonde", "eclipse"));
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
        Files.deleteIfExists(folder.resolve("socket"));
        return folder.resolve("socket");
    }

    private static void serve() {
        try (ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            server.bind(UnixDomainSocketAddress.of(makeSocketPath()));
            for (;;) {
                answer(server.accept());
            }
        } catch (IOException e) {
            log(e);
        }
    }

    private static void answer(SocketChannel client) {
        try (client) {
            String request = new BufferedReader(Channels.newReader(client, StandardCharsets.UTF_8)).readLine();
            String[] words = String.valueOf(request).split(" ");
            IType type = words.length == 2 ? find(words[0]) : null;
            if (type != null) {
                int line = Integer.parseInt(words[1]);
                PlatformUI.getWorkbench().getDisplay().asyncExec(() -> reveal(type, line));
            }
            client.write(StandardCharsets.UTF_8.encode(type != null ? "opened\n" : "missing\n"));
        } catch (IOException | CoreException | NumberFormatException e) {
            log(e);
        }
    }

    /** A type with source wins over the same one in another project's jar. */
    private static IType find(String className) throws CoreException {
        String outer = className.replaceFirst("\\$.*", "");
        IType found = null;
        for (IJavaProject project : JavaCore.create(ResourcesPlugin.getWorkspace().getRoot()).getJavaProjects()) {
            IType type = project.findType(outer, new NullProgressMonitor());
            if (type != null && (found == null || !type.isBinary())) {
                found = type;
            }
        }
        return found;
    }

    private static void reveal(IType type, int line) {
        try {
            if (JavaUI.openInEditor(type) instanceof ITextEditor editor) {
                if (line > 0) {
                    IRegion region = editor.getDocumentProvider()
                            .getDocument(editor.getEditorInput())
                            .getLineInformation(line - 1);
                    editor.selectAndReveal(region.getOffset(), region.getLength());
                }
                editor.getSite().getShell().forceActive();
            }
        } catch (CoreException | BadLocationException e) {
            log(e);
        }
    }

    private static void log(Exception cause) {
        Platform.getLog(EditorServer.class).warn("Sonde could not open a line", cause);
    }
}
