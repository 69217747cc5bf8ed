package driver;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.ui.ILaunchConfigurationDialog;
import org.eclipse.debug.ui.ILaunchConfigurationTab;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Menu;
import org.eclipse.swt.widgets.MenuItem;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.ui.IEditorPart;
import org.eclipse.ui.IStartup;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PlatformUI;

/** Answers questions about the real workbench: a line of input each. */
public final class Workbench implements IStartup {
    private static IWorkbenchWindow window() {
        return PlatformUI.getWorkbench().getWorkbenchWindows()[0];
    }

    private static String selection() {
        IEditorPart editor = window().getActivePage().getActiveEditor();
        return editor == null ? "" : editor.getTitle() + " "
                + (((ITextSelection) editor.getSite().getSelectionProvider().getSelection()).getStartLine() + 1);
    }

    private static String showTab() {
        for (Shell shell : Display.getCurrent().getShells()) {
            if (shell.getData() instanceof ILaunchConfigurationDialog dialog && dialog.getTabs() != null) {
                for (ILaunchConfigurationTab tab : dialog.getTabs()) {
                    if (tab.getName().equals("Sonde")) {
                        dialog.setActiveTab(tab);
                        return shell.getText();
                    }
                }
            }
        }
        return "";
    }

    private static String label(MenuItem item) {
        return item.getText().replace("&", "").replaceAll("^\\d+ |\t.*", "");
    }

    /** A menu fills itself when it is shown, and empties when it is hidden. */
    private static MenuItem[] open(Menu menu) {
        menu.notifyListeners(SWT.Show, new Event());
        menu.getDisplay().asyncExec(() -> menu.notifyListeners(SWT.Hide, new Event()));
        return menu.getItems();
    }

    private static MenuItem find(String path) {
        MenuItem item = null;
        for (String step : path.split("/")) {
            item = Arrays.stream(open(item == null ? window().getShell().getMenuBar() : item.getMenu()))
                    .filter(each -> label(each).equals(step)).findFirst().orElseThrow();
        }
        return item;
    }

    private static String answer(String line) {
        String[] words = line.split(" ", 2);
        return switch (words[0]) {
            case "tab" -> showTab();
            case "selection" -> selection();
            case "menu" -> Arrays.stream(open(find(words[1]).getMenu()))
                    .map(Workbench::label).collect(Collectors.joining(", "));
            case "click" -> {
                Display.getCurrent().asyncExec(() -> find(words[1]).notifyListeners(SWT.Selection, new Event()));
                yield "";
            }
            default -> throw new IllegalArgumentException(line);
        };
    }

    @Override
    public void earlyStartup() {
        Display display = PlatformUI.getWorkbench().getDisplay();
        new Thread(() -> {
            try {
                Headless.openProject();
            } catch (CoreException e) {
                throw new IllegalStateException(e);
            }
            System.out.println("ready");
            new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line ->
                    System.out.println("= " + display.syncCall(() -> answer(line))));
        }).start();
    }
}
