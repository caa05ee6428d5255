package io.cleave.model.access;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class CertificateRenewalTest {
    private static Map<String, Object> defaultsFor(String key, String value) {
        Map<String, String> properties = Map.of(Exposure.BUNDLE, "own", "spring.ssl.bundle." + key, value);
        return CertificateRenewal.defaults(properties::get, path -> path.startsWith("/etc/"));
    }

    @Test
    void filesOfEitherKindAreWatched() {
        assertThat(defaultsFor("pem.own.keystore.certificate", "file:/etc/own.crt"))
                .containsEntry("spring.ssl.bundle.pem.own.reload-on-update", true);
        assertThat(defaultsFor("jks.own.keystore.location", "/etc/own.p12"))
                .containsOnlyKeys("spring.ssl.bundle.jks.own.reload-on-update");
    }

    @Test
    void whatCannotBeWatchedDoesNotStopTheStart() {
        assertThat(defaultsFor("pem.own.keystore.certificate", "classpath:own.crt"))
                .isEmpty();
        assertThat(defaultsFor("pem.own.keystore.certificate", "-----BEGIN CERTIFICATE-----"))
                .isEmpty();
        assertThat(defaultsFor("pem.other.keystore.certificate", "/etc/other.crt"))
                .isEmpty();
    }
}
