package io.cleave.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** What every client needs, whichever cluster it calls. */
final class Connections {
    private Connections() {}

    static HttpClient http(@Nullable Path authority) throws IOException {
        HttpClient.Builder http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10));
        if (authority != null) {
            http.sslContext(trusting(authority));
        }
        return http.build();
    }

    /** The advice says where credentials go instead. */
    static URI checked(URI url, String option, String advice) {
        if (url.getRawUserInfo() != null) {
            throw new CommandException("%s must hold no credentials: use %s".formatted(option, advice));
        }
        if (url.getHost() == null || !("http".equals(url.getScheme()) || "https".equals(url.getScheme()))) {
            throw new CommandException(option + " must be like http://HOST:PORT or https://HOST:PORT");
        }
        return URI.create(url.toString().replaceFirst("/+$", ""));
    }

    /** The header for the key that a variable holds or, without one, for the password. */
    static @Nullable String authorization(String keyVariable, String user, Supplier<Optional<String>> password) {
        return variable(keyVariable)
                .map(key -> "ApiKey " + key.strip())
                .or(() -> password.get()
                        .map(secret ->
                                "Basic " + Base64.getEncoder().encodeToString((user + ":" + secret).getBytes(UTF_8))))
                .orElse(null);
    }

    static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isBlank());
    }

    private static SSLContext trusting(Path file) throws IOException {
        try (InputStream pem = Files.newInputStream(file)) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException failure) {
            throw new CommandException("%s holds no PEM certificate: %s".formatted(file, failure.getMessage()));
        }
    }
}
