package driver;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.ui.DebugUITools;
import org.eclipse.debug.ui.ILaunchConfigurationDialog;
import org.eclipse.debug.ui.ILaunchConfigurationTab;
import org.eclipse.jface.text.ITextSelection;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.swt.widgets.Display;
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

    @Override
    public void earlyStartup() {
        Display display = PlatformUI.getWorkbench().getDisplay();
        new Thread(() -> {
            try {
                Headless.openProject();
                ILaunchConfiguration configuration = Headless.application("Primes", "Primes", "500");
                System.out.println("ready");
                new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line -> {
                    if (line.equals("configure")) {
                        display.asyncExec(() -> DebugUITools.openLaunchConfigurationDialogOnGroup(
                                window().getShell(), new StructuredSelection(configuration),
                                "org.eclipse.debug.ui.launchGroup.profile"));
                    } else {
                        display.syncExec(() ->
                                System.out.println("= " + (line.equals("tab") ? showTab() : selection())));
                    }
                });
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }).start();
    }
}
