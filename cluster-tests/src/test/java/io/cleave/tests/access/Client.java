package io.cleave.tests.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.tests.harness.Answer;
import io.cleave.tests.harness.Api;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** Calls one process with any credentials, or none. */
public record Client(HttpClient http, URI address, String authorization) {
    public static final String PASSWORD = "a user's password";

    public static Client anonymous(Api process) {
        return new Client(process.http(), process.address(), null);
    }

    /** Makes a user whose one role has the same name and this JSON, and returns a client of that node. */
    public static Client create(Api node, String name, String role) {
        node.put("/_security/role/" + name, role).ok();
        node.put("/_security/user/" + name, Map.of("password", PASSWORD, "roles", List.of(name)))
                .ok();
        return anonymous(node).as(name, PASSWORD);
    }

    public static String granting(String privilege, String... names) {
        return JsonMapper.shared()
                .writeValueAsString(
                        Map.of("indices", List.of(Map.of("names", names, "privileges", privilege.split(",", -1)))));
    }

    public Client as(String user, String password) {
        return with("Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8)));
    }

    public Client with(String otherAuthorization) {
        return new Client(http, address, otherAuthorization);
    }

    public Client at(Api process) {
        return new Client(http, process.address(), authorization);
    }

    /** The request is a method and a path. In the body, single quotes stand for double ones. */
    public Answer call(String request, String body, String... headers) {
        String[] parts = request.split(" ", 2);
        HttpRequest.Builder builder = HttpRequest.newBuilder(address.resolve(parts[1]))
                .method(parts[0], HttpRequest.BodyPublishers.ofString(body.replace('\'', '"')))
                .header("Content-Type", "application/json")
                .timeout(Duration.ofMinutes(2));
        for (int i = 0; i < headers.length; i += 2) {
            builder.setHeader(headers[i], headers[i + 1]);
        }
        if (authorization != null) {
            builder.header("Authorization", authorization);
        }
        HttpResponse<String> response = http.sendAsync(builder.build(), HttpResponse.BodyHandlers.ofString())
                .join();
        return new Answer(request, response.statusCode(), response.body());
    }

    public Answer call(String request) {
        return call(request, "");
    }
}
