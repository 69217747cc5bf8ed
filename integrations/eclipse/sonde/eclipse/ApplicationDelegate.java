package sonde.eclipse;

import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.jdt.launching.JavaLaunchDelegate;

/** Runs a Java application as Eclipse does, with the agent. */
public final class ApplicationDelegate extends JavaLaunchDelegate {
    @Override
    public void launch(ILaunchConfiguration configuration, String mode, ILaunch launch,
            IProgressMonitor monitor) throws CoreException {
        Session.run(configuration, launch, () -> super.launch(configuration, "run", launch, monitor));
    }

    @Override
    public String getVMArguments(ILaunchConfiguration configuration) throws CoreException {
        return Session.withAgent(super.getVMArguments(configuration));
    }
}
