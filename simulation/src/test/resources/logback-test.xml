<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level [%thread] %logger{0}: %message%n</pattern>
    </encoder>
  </appender>
  <root level="${simulation.log:-OFF}">
    <appender-ref ref="out"/>
  </root>
</configuration>
