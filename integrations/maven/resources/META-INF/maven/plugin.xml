<plugin>
  <groupId>sonde</groupId>
  <artifactId>sonde-maven-plugin</artifactId>
  <version>@PROJECT_VERSION@</version>
  <goalPrefix>sonde</goalPrefix>
  <mojos>
    <mojo>
      <goal>tests</goal>
      <description>Gives the agent to the JVMs that Surefire and Failsafe fork.</description>
      <implementation>sonde.maven.TestsMojo</implementation>
      <phase>initialize</phase>
      <language>java</language>
      <instantiationStrategy>per-lookup</instantiationStrategy>
      <threadSafe>true</threadSafe>
      <parameters>
        <parameter><name>project</name><type>org.apache.maven.project.MavenProject</type></parameter>
        <parameter><name>command</name><type>java.lang.String</type></parameter>
        <parameter><name>directory</name><type>java.io.File</type></parameter>
        <parameter><name>skip</name><type>boolean</type></parameter>
        <parameter><name>options</name><type>java.lang.String</type></parameter>
      </parameters>
      <configuration>
        <project default-value="${project}"/>
        <command default-value="sonde">${sonde.command}</command>
        <directory default-value="${project.build.directory}/sonde">${sonde.directory}</directory>
        <skip default-value="false">${sonde.skip}</skip>
        <options default-value="cpu">${sonde.options}</options>
      </configuration>
    </mojo>
    <mojo>
      <goal>run</goal>
      <description>Profiles a main class.</description>
      <implementation>sonde.maven.RunMojo</implementation>
      <requiresDependencyResolution>runtime</requiresDependencyResolution>
      <language>java</language>
      <instantiationStrategy>per-lookup</instantiationStrategy>
      <threadSafe>true</threadSafe>
      <parameters>
        <parameter><name>project</name><type>org.apache.maven.project.MavenProject</type></parameter>
        <parameter><name>command</name><type>java.lang.String</type></parameter>
        <parameter><name>directory</name><type>java.io.File</type></parameter>
        <parameter><name>skip</name><type>boolean</type></parameter>
        <parameter><name>options</name><type>java.lang.String</type></parameter>
        <parameter><name>mainClass</name><type>java.lang.String</type><required>true</required></parameter>
        <parameter><name>arguments</name><type>java.lang.String[]</type></parameter>
        <parameter><name>jvmArguments</name><type>java.lang.String[]</type></parameter>
      </parameters>
      <configuration>
        <project default-value="${project}"/>
        <command default-value="sonde">${sonde.command}</command>
        <directory default-value="${project.build.directory}/sonde">${sonde.directory}</directory>
        <skip default-value="false">${sonde.skip}</skip>
        <options default-value="cpu">${sonde.options}</options>
        <mainClass>${sonde.mainClass}</mainClass>
        <arguments>${sonde.arguments}</arguments>
        <jvmArguments>${sonde.jvmArguments}</jvmArguments>
      </configuration>
    </mojo>
    <mojo>
      <goal>check</goal>
      <description>Fails the build if the recordings are worse than a baseline.</description>
      <implementation>sonde.maven.CheckMojo</implementation>
      <phase>verify</phase>
      <language>java</language>
      <instantiationStrategy>per-lookup</instantiationStrategy>
      <threadSafe>true</threadSafe>
      <parameters>
        <parameter><name>project</name><type>org.apache.maven.project.MavenProject</type></parameter>
        <parameter><name>command</name><type>java.lang.String</type></parameter>
        <parameter><name>directory</name><type>java.io.File</type></parameter>
        <parameter><name>skip</name><type>boolean</type></parameter>
        <parameter><name>baseline</name><type>java.io.File</type><required>true</required></parameter>
        <parameter><name>failOver</name><type>java.lang.String</type></parameter>
        <parameter><name>view</name><type>java.lang.String</type></parameter>
        <parameter><name>method</name><type>java.lang.String</type></parameter>
        <parameter><name>figure</name><type>java.lang.String</type></parameter>
      </parameters>
      <configuration>
        <project default-value="${project}"/>
        <command default-value="sonde">${sonde.command}</command>
        <directory default-value="${project.build.directory}/sonde">${sonde.directory}</directory>
        <skip default-value="false">${sonde.skip}</skip>
        <baseline>${sonde.baseline}</baseline>
        <failOver default-value="10%">${sonde.failOver}</failOver>
        <view default-value="methods">${sonde.view}</view>
        <method>${sonde.method}</method>
        <figure>${sonde.figure}</figure>
      </configuration>
    </mojo>
  </mojos>
</plugin>
