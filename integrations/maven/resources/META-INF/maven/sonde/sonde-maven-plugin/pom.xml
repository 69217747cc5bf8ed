<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>sonde</groupId>
  <artifactId>sonde-maven-plugin</artifactId>
  <version>@PROJECT_VERSION@</version>
  <packaging>maven-plugin</packaging>
  <name>Sonde</name>
</project>
