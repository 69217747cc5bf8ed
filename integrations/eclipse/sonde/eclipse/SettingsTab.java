package sonde.eclipse;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.debug.ui.AbstractLaunchConfigurationTab;
import org.eclipse.swt.SWT;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.layout.GridLayout;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Text;

/** The tab "Sonde" of Profile Configurations. */
public final class SettingsTab extends AbstractLaunchConfigurationTab {
    private static final List<String> MODES = List.of("cpu", "wall", "tracing", "counting", "lines", "");
    private static final String[] TITLES = {
        "Sample the threads that run", "Sample all threads", "Trace every call", "Count calls",
        "Trace every line", "Telemetry only",
    };

    private final Map<String, Text> fields = new LinkedHashMap<>();
    private Combo mode;

    @Override
    public String getName() {
        return "Sonde";
    }

    @Override
    public void createControl(Composite parent) {
        Composite page = new Composite(parent, SWT.NONE);
        page.setLayout(new GridLayout(2, false));
        new Label(page, SWT.NONE).setText("&Mode:");
        mode = new Combo(page, SWT.READ_ONLY);
        mode.setItems(TITLES);
        mode.addListener(SWT.Selection, event -> updateLaunchConfigurationDialog());
        addField(page, Settings.INCLUDE, "&Trace only:", "com.shop.* (by default, the application)");
        addField(page, Settings.EXCLUDE, "Do &not trace:", "com.shop.generated.*");
        addField(page, Settings.OPTIONS, "More &options:", "alloc,locks,interval=1ms");
        setControl(page);
    }

    private void addField(Composite page, String key, String label, String hint) {
        new Label(page, SWT.NONE).setText(label);
        Text field = new Text(page, SWT.BORDER | SWT.SINGLE);
        field.setMessage(hint);
        field.setLayoutData(new GridData(GridData.FILL_HORIZONTAL));
        field.addListener(SWT.Modify, event -> updateLaunchConfigurationDialog());
        fields.put(key, field);
    }

    @Override
    public void setDefaults(ILaunchConfigurationWorkingCopy configuration) {
        configuration.removeAttribute(Settings.MODE);
    }

    @Override
    public void initializeFrom(ILaunchConfiguration configuration) {
        try {
            String saved = configuration.getAttribute(Settings.MODE, Settings.DEFAULT_MODE);
            mode.select(Math.max(MODES.indexOf(saved), 0));
            for (Map.Entry<String, Text> field : fields.entrySet()) {
                field.getValue().setText(configuration.getAttribute(field.getKey(), ""));
            }
        } catch (CoreException e) {
            setErrorMessage(e.getMessage());
        }
    }

    /** Defaults are not stored, so that looking at the tab changes no shared configuration. */
    @Override
    public void performApply(ILaunchConfigurationWorkingCopy configuration) {
        String chosen = MODES.get(Math.max(mode.getSelectionIndex(), 0));
        configuration.setAttribute(Settings.MODE, chosen.equals(Settings.DEFAULT_MODE) ? null : chosen);
        fields.forEach((key, field) ->
                configuration.setAttribute(key, field.getText().isBlank() ? null : field.getText()));
    }
}
