package io.cleave.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.cli.local.Certificates;
import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What every client needs, whichever cluster it calls. */
final class Connections {
    private Connections() {}

    static HttpClient http(@Nullable Path authority) throws IOException {
        HttpClient.Builder http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(10));
        if (authority != null) {
            http.sslContext(Certificates.trusting(authority));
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
}
