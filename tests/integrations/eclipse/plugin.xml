<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension id="headless" point="org.eclipse.core.runtime.applications">
    <application><run class="driver.Headless"/></application>
  </extension>
  <extension point="org.eclipse.ui.startup">
    <startup class="driver.Workbench"/>
  </extension>
</plugin>
