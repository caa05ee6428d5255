<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.cleave.applications</groupId>
  <artifactId>hibernate-search</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>org.hibernate.search</groupId>
      <artifactId>hibernate-search-backend-elasticsearch</artifactId>
      <version>8.2.2.Final</version>
    </dependency>
    <dependency>
      <groupId>org.hibernate.search</groupId>
      <artifactId>hibernate-search-mapper-pojo-standalone</artifactId>
      <version>8.2.2.Final</version>
    </dependency>
  </dependencies>
</project>
