<?xml version="1.0" encoding="UTF-8"?>
<!-- The jar of sources that holds the test suites of Hadoop's shell. They are read from it at test time. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>howdah</groupId>
  <artifactId>shell-suites</artifactId>
  <version>0</version>
  <profiles>
    <profile>
      <id>shell-suites</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-hdfs</artifactId>
          <version>3.4.2</version>
          <classifier>test-sources</classifier>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
