package io.cleave.node.cluster.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Failure;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Levels;
import io.cleave.node.cluster.config.NodeProperties;
import io.cleave.node.cluster.config.Tls;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Calls whichever control plane is active. A call runs wholly on its caller's thread, so the heartbeat depends on no
 * pool that load could fill.
 */
final class ControlClient {
    private static final int CONNECT_MILLIS = 1000;

    private final List<URI> addresses;
    private final String authorization;
    private final String node;
    private final AtomicInteger active = new AtomicInteger();
    private final Map<HttpURLConnection, Integer> waiting = new ConcurrentHashMap<>();

    private final Tls tls;

    ControlClient(NodeProperties properties, Tls tls) {
        this.tls = tls;
        node = URLEncoder.encode(properties.node().name(), UTF_8);
        addresses = properties.controlPlanes();
        authorization = "Bearer " + properties.clusterSecret();
    }

    /** Tries each address once, starting with the one that answered last. */
    <A> A call(String path, Object request, Class<A> answer, Duration timeout) {
        byte[] body = JsonMapper.shared().writeValueAsBytes(request);
        int first = active.get();
        List<String> reasons = new ArrayList<>();
        for (int attempt = 0; attempt < addresses.size(); attempt++) {
            int index = (first + attempt) % addresses.size();
            URI address = addresses.get(index);
            try {
                A result = post(index, path, body, answer, timeout);
                if (active.getAndSet(index) != index) {
                    hangUpOnAllBut(index);
                }
                return result;
            } catch (IOException | JacksonException failure) {
                reasons.add(address + ": " + failure.getMessage());
            }
        }
        throw new CleaveException(
                ErrorCode.CONTROL_PLANE_UNAVAILABLE, "no control plane is available; try again " + reasons);
    }

    /** A watch on a frozen former leader would hide the new one's changes until it timed out. */
    private void hangUpOnAllBut(int index) {
        waiting.forEach((connection, called) -> {
            if (called != index) {
                connection.disconnect();
            }
        });
    }

    private <A> A post(int index, String path, byte[] body, Class<A> answer, Duration timeout) throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) addresses.get(index).resolve(path).toURL().openConnection(Proxy.NO_PROXY);
        tls.secure(connection);
        connection.setConnectTimeout(CONNECT_MILLIS);
        connection.setReadTimeout(Math.toIntExact(timeout.toMillis()));
        connection.setInstanceFollowRedirects(false);
        connection.setRequestProperty("Authorization", authorization);
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setRequestProperty("Accept", "application/json");
        connection.setRequestProperty(ControlProtocol.LEVELS_HEADER, Levels.OWN.toString());
        connection.setRequestProperty(ControlProtocol.NODE_HEADER, node);
        connection.setDoOutput(true);
        try (OutputStream out = connection.getOutputStream()) {
            out.write(body);
        }
        int status;
        waiting.put(connection, index);
        try {
            status = connection.getResponseCode();
        } finally {
            waiting.remove(connection);
        }
        try (InputStream in = status == 200 ? connection.getInputStream() : connection.getErrorStream()) {
            if (status == 401) {
                throw new IOException("the cluster secret was refused");
            }
            if (in == null) {
                throw new IOException("status " + status);
            }
            if (status == 200) {
                return JsonMapper.shared().readValue(in.readAllBytes(), answer);
            }
            Failure failure = JsonMapper.shared().readValue(in.readAllBytes(), Failure.class);
            // Whatever stands at that address, such as a proxy, may answer in a form of its own.
            if (failure.code() == null || failure.code() == ErrorCode.CONTROL_PLANE_UNAVAILABLE) {
                throw new IOException("status %d: %s".formatted(status, failure.reason()));
            }
            throw new CleaveException(failure.code(), failure.reason());
        }
    }
}
