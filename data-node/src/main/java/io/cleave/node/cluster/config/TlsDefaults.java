package io.cleave.node.cluster.config;

import io.cleave.model.access.CertificateRenewal;
import java.io.File;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Adds the defaults of {@link CertificateRenewal}, below everything that the operator has set. */
final class TlsDefaults implements EnvironmentPostProcessor {
    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        var defaults = CertificateRenewal.defaults(
                environment::getProperty, path -> new File(path).isFile() && isListable(new File(path)));
        environment.getPropertySources().addLast(new MapPropertySource("certificateRenewal", defaults));
    }

    private static boolean isListable(File file) {
        return file.getAbsoluteFile().getParentFile().canRead();
    }
}
