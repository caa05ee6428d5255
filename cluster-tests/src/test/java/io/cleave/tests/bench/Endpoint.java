package io.cleave.tests.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A server, called through the JDK's blocking client, which takes the least CPU from a server on the same machine. */
record Endpoint(URI url, @Nullable String authorization) {
    private static final int TIMEOUT_MILLIS = 600_000;

    /** A request that failed, or that the server refused. */
    static final class Failure extends RuntimeException {
        Failure(String message) {
            super(message);
        }
    }

    /** An empty body sends none. */
    String call(String method, String path, String body) {
        try {
            HttpURLConnection connection =
                    (HttpURLConnection) url.resolve(path).toURL().openConnection();
            connection.setRequestMethod(method);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            connection.setRequestProperty("Accept", "*/*");
            if (authorization != null) {
                connection.setRequestProperty("Authorization", authorization);
            }
            if (!body.isEmpty()) {
                connection.setRequestProperty("Content-Type", "application/json");
                connection.setDoOutput(true);
                connection.getOutputStream().write(body.getBytes(UTF_8));
            }
            int status = connection.getResponseCode();
            try (InputStream answer = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
                String text = answer == null ? "" : new String(answer.readAllBytes(), UTF_8);
                if (status >= 300 || (path.contains("_bulk") && text.contains("\"errors\":true"))) {
                    throw new Failure("%s %s gave %d: %.200s".formatted(method, path, status, text));
                }
                return text;
            }
        } catch (IOException failure) {
            throw new Failure("%s %s failed: %s".formatted(method, url.resolve(path), failure));
        }
    }

    JsonNode json(String method, String path, String body) {
        return JsonMapper.shared().readTree(call(method, path, body));
    }
}
