package io.cleave.control;

import static org.awaitility.Awaitility.await;

import io.cleave.control.leader.Leader;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.Levels;
import io.cleave.model.topology.Topology;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The real application in this JVM, on a free port. */
public final class ControlPlane implements AutoCloseable {
    public static final String PASSWORD = "test-password";
    public static final String SECRET = "test-secret";

    public record Reply(int status, String text) {
        public JsonNode json() {
            return JsonMapper.shared().readTree(text);
        }

        public String error() {
            return json().at("/error/msg").asString();
        }
    }

    private final ConfigurableApplicationContext context;
    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** An empty URL stands for the embedded database. */
    public ControlPlane(Path folder, String databaseUrl) {
        context = new SpringApplicationBuilder(ControlPlaneApplication.class)
                .run(
                        "--cleave.dir=" + folder,
                        "--cleave.password=" + PASSWORD,
                        "--cleave.cluster-secret=" + SECRET,
                        "--server.port=0",
                        "--spring.datasource.url=" + databaseUrl,
                        "--logging.level.io.cleave=warn");
    }

    public <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    public boolean isReady() {
        return send(request("/actuator/health/readiness")).status() == 200;
    }

    public boolean leads() {
        return bean(Leader.class).current().isPresent();
    }

    public ControlPlane awaitReady() {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .until(this::leads);
        return this;
    }

    public Topology topology() {
        return bean(Leader.class).activeLeader().published().topology();
    }

    public HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(
                        "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port") + path))
                .timeout(Duration.ofMinutes(1));
    }

    public HttpRequest.Builder asAdmin(String path) {
        return request(path)
                .header(
                        "Authorization",
                        "Basic "
                                + Base64.getEncoder()
                                        .encodeToString(("admin:" + PASSWORD).getBytes(StandardCharsets.UTF_8)));
    }

    public Reply admin(String query) {
        return send(asAdmin("/admin/collections?" + query));
    }

    public Reply asNode(String path, Object message) {
        return send(request(path)
                .header("Authorization", "Bearer " + SECRET)
                .header(ControlProtocol.LEVELS_HEADER, Levels.OWN.toString())
                .header(ControlProtocol.NODE_HEADER, "unlisted")
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(JsonMapper.shared().writeValueAsString(message))));
    }

    public Reply edit(Edit... edits) {
        return asNode(
                ControlProtocol.EDIT_PATH,
                new ControlProtocol.Edits(
                        UUID.randomUUID().toString(), ControlProtocol.Watch.of(Topology.NONE), List.of(edits)));
    }

    public Reply send(HttpRequest.Builder request) {
        HttpResponse<String> response = client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Reply(response.statusCode(), response.body());
    }

    @Override
    public void close() {
        context.close();
        client.shutdownNow();
    }
}
