package io.cleave.control.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.control.access.Callers;
import io.cleave.control.config.Tls;
import io.cleave.control.leader.Leader;
import io.cleave.control.placement.Refusal;
import io.cleave.model.access.Authenticator;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Node;
import io.cleave.ui.RawAnswer;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.util.UriUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Calls any live data node, as the user who is logged in. */
@Component
final class DataApi {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final int ATTEMPTS = 3;
    private static final int MAX_RELAYED_BYTES = 1 << 20;

    /** A decimal in a document is shown with the digits that it has. */
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private final Leader leader;
    private final Authenticator authenticator;
    private final Tls tls;

    DataApi(Leader leader, Authenticator authenticator, Tls tls) {
        this.leader = leader;
        this.authenticator = authenticator;
        this.tls = tls;
    }

    /** One name as a part of a path, where it must not turn into an endpoint, a list or a pattern. */
    static String name(String typed) {
        if (!typed.matches("[^_*,][^*,]*")) {
            throw Refusal.of("[%s] is not a name: one is not empty, does not start with _, and holds no * or comma"
                    .formatted(typed));
        }
        return UriUtils.encode(typed, UTF_8);
    }

    static List<String> list(String typed) {
        return Stream.of(typed.split(",", -1))
                .map(String::strip)
                .filter(part -> !part.isEmpty())
                .toList();
    }

    static String pretty(Object value) {
        return JSON.writerWithDefaultPrettyPrinter().writeValueAsString(value);
    }

    static JsonNode parse(String field, String typed) {
        try {
            return JSON.readTree(typed.isBlank() ? "{}" : typed);
        } catch (JacksonException failure) {
            throw Refusal.of("the %s is not valid JSON: %s".formatted(field, failure.getOriginalMessage()));
        }
    }

    /** As maps and lists, which a template can walk. */
    Object read(String path) {
        return JSON.treeToValue(call("GET", path, null), Object.class);
    }

    /** A missing node where the answer is a 404, as it is for some lists that are empty. */
    JsonNode find(String path) {
        HttpResponse<byte[]> response = send("GET", path, new byte[0], HttpResponse.BodyHandlers.ofByteArray());
        return response.statusCode() == HttpStatus.NOT_FOUND.value() ? JSON.missingNode() : answer(response);
    }

    void putClusterSettings(Map<String, ?> settings) {
        call("PUT", "/_cluster/settings", Map.of("persistent", settings));
    }

    /** Throws the node's refusal. */
    JsonNode call(String method, String path, @Nullable Object body) {
        return answer(send(
                method,
                path,
                body == null ? new byte[0] : JSON.writeValueAsBytes(body),
                HttpResponse.BodyHandlers.ofByteArray()));
    }

    /** Returns a refusal like any other answer. */
    RawAnswer relay(String method, String path, String body) {
        HttpResponse<InputStream> response =
                send(method, path, body.getBytes(UTF_8), HttpResponse.BodyHandlers.ofInputStream());
        try (InputStream text = response.body()) {
            return new RawAnswer(
                    response.statusCode(), new String(text.readNBytes(MAX_RELAYED_BYTES), UTF_8), text.read() < 0);
        } catch (IOException _) {
            throw new CleaveException(ErrorCode.NODE_NOT_CONNECTED, "the node's answer broke off");
        }
    }

    /** Another node is tried only if no connection was made, and so nothing was sent. */
    private <T> HttpResponse<T> send(String method, String path, byte[] body, HttpResponse.BodyHandler<T> reader) {
        List<Node> live = liveNodes();
        String reason = "no data node is live";
        for (Node node : live.subList(0, Math.min(ATTEMPTS, live.size()))) {
            try {
                return tls.client().send(request(node, method, path, body), reader);
            } catch (IOException failure) {
                reason = "%s did not answer at %s:%d: %s".formatted(node.name(), node.host(), node.httpPort(), failure);
                if (!(failure instanceof ConnectException || failure instanceof HttpConnectTimeoutException)) {
                    break;
                }
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
                break;
            }
        }
        throw new CleaveException(ErrorCode.NODE_NOT_CONNECTED, reason);
    }

    /** In a random order. */
    List<Node> liveNodes() {
        List<Node> live = new ArrayList<>(
                leader.activeLeader().published().topology().nodes().values());
        live.removeIf(node -> !node.live());
        Collections.shuffle(live);
        return live;
    }

    String urlOf(Node node) {
        return "%s://%s:%d"
                .formatted(
                        tls.scheme(),
                        node.host().contains(":") ? "[" + node.host() + "]" : node.host(),
                        node.httpPort());
    }

    private HttpRequest request(Node node, String method, String path, byte[] body) {

        return HttpRequest.newBuilder(URI.create(urlOf(node) + path))
                .method(method, HttpRequest.BodyPublishers.ofByteArray(body))
                .header("Authorization", authenticator.delegate(Callers.current()))
                .header("Content-Type", "application/json")
                .timeout(TIMEOUT)
                .build();
    }

    private static JsonNode answer(HttpResponse<byte[]> response) {
        JsonNode json = JSON.readTree(response.body());
        if (response.statusCode() < 300) {
            return json;
        }
        String reason = json.at("/error/reason").asString("it does not exist");
        String cause = json.at("/error/root_cause/0/reason").asString(reason);
        throw new CleaveException(
                Stream.of(ErrorCode.values())
                        .filter(code -> code.status() == response.statusCode())
                        .findFirst()
                        .orElse(ErrorCode.INTERNAL),
                reason.equals(cause) ? reason : reason + ": " + cause);
    }
}
