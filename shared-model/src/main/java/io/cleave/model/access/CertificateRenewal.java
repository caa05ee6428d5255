package io.cleave.model.access;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The defaults with which both programs take up a renewed certificate while they run. */
public final class CertificateRenewal {
    private CertificateRenewal() {}

    /**
     * The properties that have the server's SSL bundle, whatever its name, read again when its files change.
     *
     * @param isWatchable whether changes to a file can be seen; a program would not start if asked to watch another
     */
    public static Map<String, Object> defaults(
            Function<String, @Nullable String> properties, Predicate<String> isWatchable) {
        String name = properties.apply(Exposure.BUNDLE);
        if (name == null || name.isEmpty()) {
            return Map.of();
        }
        String pem = "spring.ssl.bundle.pem." + name + ".";
        String jks = "spring.ssl.bundle.jks." + name + ".";
        boolean isPem = properties.apply(pem + "keystore.certificate") != null;
        List<String> files = (isPem
                        ? Stream.of("keystore.certificate", "keystore.private-key", "truststore.certificate")
                        : Stream.of("keystore.location", "truststore.location"))
                .map(key -> properties.apply((isPem ? pem : jks) + key))
                .filter(Objects::nonNull)
                .filter(value -> !value.contains("-----BEGIN"))
                .map(location -> location.replaceFirst("^file:", ""))
                .toList();
        if (files.isEmpty() || !files.stream().allMatch(isWatchable)) {
            return Map.of();
        }
        // Checking the pair keeps the old certificate in use while only one of its two files has been replaced.
        return isPem
                ? Map.of(pem + "reload-on-update", true, pem + "keystore.verify-keys", true)
                : Map.of(jks + "reload-on-update", true);
    }
}
