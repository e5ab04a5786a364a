<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.sluice</groupId>
    <artifactId>sluice-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>sluice-examples-spring-boot</artifactId>
  <description>A Spring Boot service and its client</description>

  <properties>
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <!-- Apart from the other examples, so that Spring's libraries stay off their class path. -->
  <dependencies>
    <dependency>
      <groupId>io.sluice</groupId>
      <artifactId>sluice-spring-boot</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
