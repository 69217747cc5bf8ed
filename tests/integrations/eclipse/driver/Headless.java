package driver;

import java.util.Map;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.debug.core.DebugPlugin;
import org.eclipse.debug.core.ILaunch;
import org.eclipse.debug.core.ILaunchConfiguration;
import org.eclipse.debug.core.ILaunchConfigurationWorkingCopy;
import org.eclipse.equinox.app.IApplication;
import org.eclipse.equinox.app.IApplicationContext;

/** Opens the workspace's project, and profiles its main class and its test. */
public final class Headless implements IApplication {
    private static final String JDT = "org.eclipse.jdt.launching.";

    static IProject openProject() throws CoreException {
        IProject project = ResourcesPlugin.getWorkspace().getRoot().getProject("primes");
        project.create(null);
        project.open(null);
        return project;
    }

    static ILaunchConfiguration configure(String type, String name, Map<String, String> settings)
            throws CoreException {
        ILaunchConfigurationWorkingCopy copy = DebugPlugin.getDefault().getLaunchManager()
                .getLaunchConfigurationType(type).newInstance(null, name);
        copy.setAttribute(JDT + "PROJECT_ATTR", "primes");
        copy.setAttribute(JDT + "VM_ARGUMENTS", "-Dmine=kept");
        copy.setAttribute("sonde.mode", "counting");
        copy.setAttribute("sonde.include", "Primes.isPrime, Other.*");
        settings.forEach(copy::setAttribute);
        return copy.doSave();
    }

    static ILaunchConfiguration application(String name, String main, String arguments) throws CoreException {
        return configure(JDT + "localJavaApplication", name,
                Map.of(JDT + "MAIN_TYPE", main, JDT + "PROGRAM_ARGUMENTS", arguments));
    }

    private static void profile(ILaunchConfiguration configuration) throws Exception {
        ILaunch launch = configuration.launch("profile", null, true);
        while (!launch.isTerminated()) {
            Thread.sleep(20);
        }
        System.out.println("exit " + launch.getProcesses()[0].getExitValue());
        for (Job job : Job.getJobManager().find(null)) {
            if (job.getName().equals("Opening Sonde")) {
                job.join();
            }
        }
    }

    @Override
    public Object start(IApplicationContext context) throws Exception {
        openProject();
        profile(application("Primes, it's short", "Primes", "500"));
        profile(configure("org.eclipse.jdt.junit.launchconfig", "Tests", Map.of(
                JDT + "MAIN_TYPE", "PrimesTest",
                "org.eclipse.jdt.junit.TEST_KIND", "org.eclipse.jdt.junit.loader.junit4")));
        profile(application("Server", "Busy", "100"));
        return EXIT_OK;
    }

    @Override
    public void stop() {}
}
