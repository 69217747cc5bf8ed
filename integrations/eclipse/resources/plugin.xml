<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension point="org.eclipse.debug.core.launchDelegates">
    <launchDelegate id="sonde.eclipse.application" name="Sonde" modes="profile"
        type="org.eclipse.jdt.launching.localJavaApplication"
        delegate="sonde.eclipse.ApplicationDelegate"
        delegateDescription="Profiles a Java application with Sonde."
        sourceLocatorId="org.eclipse.jdt.launching.sourceLocator.JavaSourceLookupDirector"
        sourcePathComputerId="org.eclipse.jdt.launching.sourceLookup.javaSourcePathComputer"/>
    <launchDelegate id="sonde.eclipse.junit" name="Sonde" modes="profile"
        type="org.eclipse.jdt.junit.launchconfig"
        delegate="sonde.eclipse.JUnitDelegate"
        delegateDescription="Profiles JUnit tests with Sonde."
        sourceLocatorId="org.eclipse.jdt.launching.sourceLocator.JavaSourceLookupDirector"
        sourcePathComputerId="org.eclipse.jdt.launching.sourceLookup.javaSourcePathComputer"/>
  </extension>

  <!-- Eclipse offers its own tabs only for Run and Debug. -->
  <extension point="org.eclipse.debug.ui.launchConfigurationTabGroups">
    <launchConfigurationTabGroup id="sonde.eclipse.applicationTabs"
        type="org.eclipse.jdt.launching.localJavaApplication"
        class="org.eclipse.jdt.internal.debug.ui.launcher.LocalJavaApplicationTabGroup">
      <launchMode mode="profile" description="Profile a Java application"/>
    </launchConfigurationTabGroup>
    <launchConfigurationTabGroup id="sonde.eclipse.junitTabs"
        type="org.eclipse.jdt.junit.launchconfig"
        class="org.eclipse.jdt.internal.junit.launcher.JUnitTabGroup">
      <launchMode mode="profile" description="Profile JUnit tests"/>
    </launchConfigurationTabGroup>
  </extension>

  <extension point="org.eclipse.debug.ui.launchConfigurationTabs">
    <tab id="sonde.eclipse.applicationTab" name="Sonde" class="sonde.eclipse.SettingsTab"
        group="sonde.eclipse.applicationTabs">
      <associatedDelegate delegate="sonde.eclipse.application"/>
      <placement after="org.eclipse.jdt.debug.ui.javaMainTab"/>
    </tab>
    <tab id="sonde.eclipse.junitTab" name="Sonde" class="sonde.eclipse.SettingsTab"
        group="sonde.eclipse.junitTabs">
      <associatedDelegate delegate="sonde.eclipse.junit"/>
      <placement after="org.eclipse.jdt.junit.JUnitLaunchConfigurationTab"/>
    </tab>
  </extension>

  <!-- Eclipse's own shortcuts, offered for one more mode. -->
  <extension point="org.eclipse.debug.ui.launchShortcuts">
    <shortcut id="sonde.eclipse.applicationShortcut" label="Java Application" modes="profile"
        class="org.eclipse.jdt.debug.ui.launchConfigurations.JavaApplicationLaunchShortcut"
        icon="platform:/plugin/org.eclipse.jdt.debug.ui/icons/full/etool16/java_app.png">
      <configurationType id="org.eclipse.jdt.launching.localJavaApplication"/>
      <contextualLaunch>
        <enablement>
          <with variable="selection">
            <count value="1"/>
            <iterate>
              <adapt type="org.eclipse.jdt.core.IJavaElement">
                <or>
                  <test property="org.eclipse.jdt.launching.hasMain"/>
                  <test property="org.eclipse.jdt.launching.isContainer"/>
                  <test property="org.eclipse.jdt.launching.isPackageFragment"/>
                  <test property="org.eclipse.jdt.launching.isPackageFragmentRoot"/>
                </or>
              </adapt>
            </iterate>
          </with>
        </enablement>
      </contextualLaunch>
    </shortcut>
    <shortcut id="sonde.eclipse.junitShortcut" label="JUnit Test" modes="profile"
        class="org.eclipse.jdt.junit.launcher.JUnitLaunchShortcut"
        icon="platform:/plugin/org.eclipse.jdt.junit/icons/full/obj16/julaunch.png">
      <configurationType id="org.eclipse.jdt.junit.launchconfig"/>
      <contextualLaunch>
        <enablement>
          <with variable="selection">
            <count value="1"/>
            <iterate>
              <adapt type="org.eclipse.jdt.core.IJavaElement">
                <test property="org.eclipse.jdt.junit.canLaunchAsJUnit"
                    forcePluginActivation="true"/>
              </adapt>
            </iterate>
          </with>
        </enablement>
      </contextualLaunch>
    </shortcut>
  </extension>

  <extension point="org.eclipse.ui.perspectiveExtensions">
    <perspectiveExtension targetID="org.eclipse.jdt.ui.JavaPerspective">
      <actionSet id="org.eclipse.debug.ui.profileActionSet"/>
    </perspectiveExtension>
    <perspectiveExtension targetID="org.eclipse.jst.j2ee.J2EEPerspective">
      <actionSet id="org.eclipse.debug.ui.profileActionSet"/>
    </perspectiveExtension>
    <perspectiveExtension targetID="org.eclipse.debug.ui.DebugPerspective">
      <actionSet id="org.eclipse.debug.ui.profileActionSet"/>
    </perspectiveExtension>
  </extension>

  <extension point="org.eclipse.ui.startup">
    <startup class="sonde.eclipse.EditorServer"/>
  </extension>
</plugin>
