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

  <extension point="org.eclipse.debug.ui.launchConfigurationTabs">
    <tab id="sonde.eclipse.applicationTab" name="Sonde" class="sonde.eclipse.SettingsTab"
        group="org.eclipse.jdt.debug.ui.launchConfigurationTabGroup.localJavaApplication">
      <associatedDelegate delegate="sonde.eclipse.application"/>
      <placement after="org.eclipse.jdt.debug.ui.javaMainTab"/>
    </tab>
    <tab id="sonde.eclipse.junitTab" name="Sonde" class="sonde.eclipse.SettingsTab"
        group="org.eclipse.jdt.junit.launchConfigurationTabGroup.junit">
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
    <perspectiveExtension targetID="*">
      <actionSet id="org.eclipse.debug.ui.profileActionSet"/>
    </perspectiveExtension>
  </extension>

  <extension point="org.eclipse.ui.startup">
    <startup class="sonde.eclipse.EditorServer"/>
  </extension>
</plugin>
