package io.cleave.control;

import io.cleave.control.config.ControlSettings;
import io.cleave.control.config.SignOnSettings;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;

/** Keeps the topology, places cores and runs operations. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties({ControlSettings.class, SignOnSettings.class})
public final class ControlPlaneApplication {
    private ControlPlaneApplication() {}

    public static void main(String[] arguments) {
        SpringApplication.run(ControlPlaneApplication.class, arguments);
    }
}
