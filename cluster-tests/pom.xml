<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cleave</groupId>
    <artifactId>cleave</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cluster-tests</artifactId>
  <description>Tests that drive real processes</description>

  <dependencies>
    <dependency>
      <groupId>io.cleave</groupId>
      <artifactId>shared-model</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
