<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>zhenping</groupId>
  <artifactId>canal</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <!-- Its metrics server would listen on every address. -->
    <dependency>
      <groupId>com.alibaba.otter</groupId>
      <artifactId>canal.deployer</artifactId>
      <version>1.1.4</version>
      <exclusions>
        <exclusion>
          <groupId>com.alibaba.otter</groupId>
          <artifactId>canal.prometheus</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Only this jar has its default configuration. -->
    <dependency>
      <groupId>com.alibaba.otter</groupId>
      <artifactId>canal.deployer</artifactId>
      <version>1.1.4</version>
      <classifier>sources</classifier>
      <exclusions>
        <exclusion>
          <groupId>com.alibaba.otter</groupId>
          <artifactId>canal.prometheus</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Kafka 4 no longer speaks to the client that it comes with. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>2.8.2</version>
    </dependency>
  </dependencies>
</project>
