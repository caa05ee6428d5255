package io.cleave.tests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.topology.RateLimit;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import tools.jackson.databind.json.JsonMapper;

/**
 * A JSON client of one process, with the administrator's credentials. A body is text that is sent as it is, a value to
 * write as JSON, or null. A process that cannot be reached gives an {@link UncheckedIOException}.
 */
public record Api(URI address, HttpClient http) {
    private static final HttpClient PLAIN = builder().build();
    private static final String AUTHORIZATION =
            "Basic " + Base64.getEncoder().encodeToString(("admin:" + LocalCluster.PASSWORD).getBytes(UTF_8));

    public Api(URI address) {
        this(address, PLAIN);
    }

    public static HttpClient.Builder builder() {
        return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(HttpClient.Builder.NO_PROXY);
    }

    public Answer get(String path) {
        return send("GET", path, null);
    }

    public Answer put(String path, Object body) {
        return send("PUT", path, body);
    }

    public Answer post(String path, Object body) {
        return send("POST", path, body);
    }

    public Answer delete(String path) {
        return send("DELETE", path, null);
    }

    public Answer send(String method, String path, Object body) {
        String text = body == null
                ? ""
                : body instanceof String given ? given : JsonMapper.shared().writeValueAsString(body);
        HttpRequest request = HttpRequest.newBuilder(address.resolve(path))
                .method(method, HttpRequest.BodyPublishers.ofString(text))
                .header("Authorization", AUTHORIZATION)
                .header("Content-Type", "application/json")
                .timeout(Duration.ofMinutes(5))
                .build();
        try {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            return new Answer(method + " " + path, response.statusCode(), response.body());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(interruption);
        }
    }

    /** Creates a collection with these fields, by name and type, and waits until every copy is in sync. */
    public void create(String collection, int shards, int replicas, Map<String, String> fields) {
        Map<String, Object> properties = new TreeMap<>();
        fields.forEach((name, type) -> properties.put(name, Map.of("type", type)));
        put(
                        "/" + collection,
                        Map.of(
                                "settings", Map.of("number_of_shards", shards, "number_of_replicas", replicas),
                                "mappings", Map.of("properties", properties)))
                .ok();
        awaitGreen(collection);
    }

    public void awaitGreen(String collection) {
        get("/_cluster/health/%s?wait_for_status=green&timeout=2m".formatted(collection))
                .ok();
    }

    /** The documents that a search sees after a refresh. */
    public long count(String collection) {
        post("/%s/_refresh".formatted(collection), null).ok();
        return get("/%s/_count".formatted(collection)).ok().required("count").asLong();
    }

    /** Null lifts the limit. */
    public void limitRate(RateLimit limit, String bytesPerSecond) {
        put("/_cluster/settings", Map.of("persistent", Collections.singletonMap(limit.setting(), bytesPerSecond)))
                .ok();
    }

    /** Adds documents of about a kilobyte each that do not compress, in a field that is only stored. */
    public void addNoise(String collection, int kilobytes) {
        StringBuilder body = new StringBuilder();
        byte[] noise = new byte[750];
        for (int count = 0; count < kilobytes; count++) {
            ThreadLocalRandom.current().nextBytes(noise);
            body.append("{\"index\":{}}\n{\"noise\":\"")
                    .append(Base64.getEncoder().encodeToString(noise))
                    .append("\"}\n");
        }
        put(
                        "/%s/_mapping".formatted(collection),
                        Map.of(
                                "properties",
                                Map.of("noise", Map.of("type", "keyword", "index", false, "doc_values", false))))
                .ok();
        assertThat(post("/%s/_bulk?filter_path=items.*.error".formatted(collection), body.toString())
                        .ok())
                .isEmpty();
        post("/%s/_flush".formatted(collection), null).ok();
    }

    /** Returns the reasons. */
    public String awaitHealth(String collection, String colour) {
        return await().atMost(Layouts.PATIENCE)
                .until(
                        () -> get("/_cluster/health/" + collection).ok(),
                        health -> health.required("status").asString().equals(colour))
                .path("reasons")
                .toString();
    }

    /** The answer, when it comes. */
    public CompletableFuture<Answer> sendAsync(String method, String path, Object body) {
        return CompletableFuture.supplyAsync(() -> send(method, path, body), Thread::startVirtualThread);
    }

    /** The value of a meter, by its name and labels in Prometheus's form. */
    public double meter(String name) {
        String line = get("/actuator/prometheus")
                .text()
                .lines()
                .filter(each -> each.startsWith(name + " "))
                .findFirst()
                .orElseThrow();
        return Double.parseDouble(line.substring(name.length()));
    }
}
