package io.cleave.tests.memory;

import static io.cleave.tests.memory.Sender.repeat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Sends the routes that a node lists, whatever they are, the largest paths and bodies that its server admits. */
final class RouteSweep {
    private static final Pattern VARIABLE = Pattern.compile("\\{\\w+}");
    private static final int SAMPLE = 12;
    /** Keys that many endpoints read, so that a large value gets past the check for unknown ones. */
    private static final List<String> KEYS = List.of(
            "query",
            "text",
            "docs",
            "ids",
            "fields",
            "actions",
            "metadata",
            "_meta",
            "description",
            "settings",
            "properties",
            "index_patterns",
            "processors",
            "policy",
            "indices",
            "roles",
            "doc",
            "id",
            "source",
            "script",
            "params",
            "filter");

    private static final List<Function<Sender, String>> VALUES = List.of(
            sender -> "'%s'".formatted("x".repeat(sender.upTo(20 << 20))),
            sender -> "[%s]".formatted(repeat(sender.upTo(400_000), "'v#'", ",")),
            sender -> "[%s]".formatted(repeat(sender.upTo(400_000), "{}", ",")),
            sender -> "{%s}".formatted(repeat(sender.upTo(200_000), "'k#': {}", ",")),
            sender -> "{'a':".repeat(390) + "1" + "}".repeat(390));

    private RouteSweep() {}

    static void sample(Sender sender) {
        List<JsonNode> routes = new ArrayList<>(routes(sender));
        Collections.shuffle(routes, sender.random);
        routes.subList(0, SAMPLE).forEach(route -> send(sender, route));
    }

    static void all(Sender sender) {
        routes(sender).forEach(route -> send(sender, route));
    }

    /** Without those that would change or remove what other clients of the cluster use. */
    private static List<JsonNode> routes(Sender sender) {
        return sender.anyNode()
                .get("/_security/routes")
                .ok()
                .valueStream()
                .filter(
                        route -> route.required("method").asString().equals("GET")
                                || !route.required("path")
                                        .asString()
                                        .matches(
                                                "/_([is]lm/st.*|security/.*_password|security/api_key|tasks/_cancel|settings|forcemerge|close)"))
                .toList();
    }

    private static void send(Sender sender, JsonNode route) {
        String method = route.required("method").asString();
        String name = sender.own("swept");
        String names = sender.random.nextBoolean() ? name : repeat(3000 / name.length(), name + "#*", ",");
        String path = VARIABLE.matcher(route.required("path").asString()).replaceAll(names);
        String query = path.startsWith("/_remote/_call")
                ? "?protocol=2"
                : path.equals("/_remote/_handshake") ? "?oldest=1&newest=99" : "";
        String body = method.equals("HEAD")
                ? ""
                : "{'%s': %s}\n"
                        .formatted(pick(sender, KEYS), pick(sender, VALUES).apply(sender));
        if (sender.send(method + " " + path + query, body).status() < 300 && !method.equals("GET")) {
            sender.send("DELETE " + path);
        }
        sender.drop("swept");
    }

    private static <T> T pick(Sender sender, List<T> choices) {
        return choices.get(sender.random.nextInt(choices.size()));
    }
}
