<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>dev.sonde.viewer</id>
  <name>Sonde</name>
  <summary>Profile Java applications</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Sonde shows the CPU time, threads, locks, allocations, garbage collection and heap of a JVM,
      live or from snapshots, on this machine or another. It also opens heap dumps and flight
      recordings.
    </p>
  </description>
  <launchable type="desktop-id">sonde-viewer.desktop</launchable>
  <provides>
    <binary>sonde-viewer</binary>
    <mediatype>application/x-sonde</mediatype>
    <mediatype>application/x-java-hprof</mediatype>
    <mediatype>application/x-java-flight-recording</mediatype>
  </provides>
  <releases>
    <release version="0.1.0" date="2027-01-04"/>
  </releases>
  <content_rating type="oars-1.1"/>
</component>
