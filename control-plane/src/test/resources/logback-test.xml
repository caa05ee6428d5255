<configuration>
  <include resource="org/springframework/boot/logging/logback/defaults.xml"/>
  <include resource="org/springframework/boot/logging/logback/console-appender.xml"/>
  <!-- It reports a missing Docker engine as an error, though the tests have another way. -->
  <logger name="org.testcontainers" level="off"/>
  <root level="warn">
    <appender-ref ref="CONSOLE"/>
  </root>
</configuration>
