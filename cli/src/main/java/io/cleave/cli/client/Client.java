package io.cleave.cli.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Calls one of several equal servers. Any thread may use it. */
public final class Client implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    /** A null authorization sends none. */
    record Server(URI url, @Nullable String authorization) {}

    private final HttpClient http;
    private final List<Server> servers;
    private final boolean hasStandbys;
    private final AtomicInteger turn = new AtomicInteger();

    /** Nodes take requests in turn. Of control planes only one leads, and the others answer 503. */
    Client(HttpClient http, List<Server> servers, boolean hasStandbys) {
        this.http = http;
        this.servers = servers;
        this.hasStandbys = hasStandbys;
    }

    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    public Reply get(String path) {
        return send("GET", path, "application/json", new byte[0]);
    }

    public Reply send(String method, String path, Object json) {
        return send(method, path, "application/json", JsonMapper.shared().writeValueAsBytes(json));
    }

    /** Goes on to the next server only if this one cannot have acted. */
    public Reply send(String method, String path, String contentType, byte[] body) {
        int first = hasStandbys ? turn.get() : turn.getAndIncrement();
        Reply reply = null;
        for (int tried = 0;
                tried < servers.size() && (reply == null || (hasStandbys && reply.status() == 503));
                tried++) {
            Server server = servers.get(Math.floorMod(first + tried, servers.size()));
            HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(server.url + path))
                    .timeout(TIMEOUT)
                    .header("Content-Type", contentType)
                    .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
            if (server.authorization != null) {
                request.header("Authorization", server.authorization);
            }
            reply = exchange(server.url, request.build()).orElse(reply);
            if (hasStandbys) {
                turn.set(first + tried);
            }
        }
        if (reply == null) {
            throw new CommandException("nothing answers at %s; start a cluster with ./cleave up, or give --url"
                    .formatted(servers.stream()
                            .map(server -> server.url.toString())
                            .collect(Collectors.joining(", "))));
        }
        return reply;
    }

    private Optional<Reply> exchange(URI server, HttpRequest request) {
        try {
            HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
            return Optional.of(new Reply(server, response.statusCode(), response.body()));
        } catch (ConnectException | HttpConnectTimeoutException _) {
            return Optional.empty();
        } catch (IOException failure) {
            throw new CommandException("%s gave no answer: %s".formatted(server, failure.getMessage()));
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new CommandException("interrupted");
        }
    }

    @Override
    public void close() {
        http.shutdownNow();
    }
}
