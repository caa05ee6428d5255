<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cleave</groupId>
    <artifactId>cleave</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>simulation</artifactId>
  <description>Runs the real cores and the control plane's decisions in one JVM, from a seed</description>

  <dependencies>
    <dependency>
      <groupId>io.cleave</groupId>
      <artifactId>control-plane</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cleave</groupId>
      <artifactId>data-node</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.google.jimfs</groupId>
      <artifactId>jimfs</artifactId>
      <version>1.3.2</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- It schedules virtual threads itself, abandons those of a crashed node, and must replay alike on any machine. -->
          <argLine>--enable-native-access=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED -Djdk.trackAllThreads=false -XX:ActiveProcessorCount=2 -XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
          <useManifestOnlyJar>false</useManifestOnlyJar>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
