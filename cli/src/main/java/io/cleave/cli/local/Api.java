package io.cleave.cli.local;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls the processes of a local cluster as its admin. */
final class Api implements AutoCloseable {
    private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(90);

    private final HttpClient client;
    private final Layout layout;
    private final Secrets secrets;

    Api(Path cluster, Layout layout, Secrets secrets) throws IOException {
        HttpClient.Builder http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(HttpClient.Builder.NO_PROXY);
        if (layout.usesTls()) {
            http.sslContext(Certificates.trusting(cluster.resolve(Certificates.CERTIFICATE_FILE)));
        }
        client = http.build();
        this.layout = layout;
        this.secrets = secrets;
    }

    /** The body of a GET's answer; empty if the process gives none, or a refusal. */
    Optional<String> probe(int port, String path) throws InterruptedException {
        try {
            HttpResponse<String> response = client.send(
                    request(port, path).timeout(PROBE_TIMEOUT).build(), HttpResponse.BodyHandlers.ofString());
            return response.statusCode() == 200 ? Optional.of(response.body()) : Optional.empty();
        } catch (IOException notYet) {
            return Optional.empty();
        }
    }

    /** The JSON answer of a call that must succeed. */
    JsonNode call(String method, int port, String path, String contentType, String body)
            throws IOException, InterruptedException {
        HttpResponse<String> response = client.send(
                request(port, path)
                        .timeout(CALL_TIMEOUT)
                        .header("Content-Type", contentType)
                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new CommandException(
                    "%s %s gave %d: %s".formatted(method, path, response.statusCode(), response.body()));
        }
        return JsonMapper.shared().readTree(response.body());
    }

    private HttpRequest.Builder request(int port, String path) {
        return HttpRequest.newBuilder(URI.create(layout.url(port) + path))
                .header("Authorization", secrets.authorization());
    }

    @Override
    public void close() {
        client.shutdownNow();
    }
}
