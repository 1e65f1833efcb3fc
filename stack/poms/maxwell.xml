<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>zhenping</groupId>
  <artifactId>maxwell</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>com.zendesk</groupId>
      <artifactId>maxwell</artifactId>
      <version>1.22.6</version>
    </dependency>
    <!-- Kafka 4 no longer speaks to the client that it comes with. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>2.8.2</version>
    </dependency>
  </dependencies>
</project>
