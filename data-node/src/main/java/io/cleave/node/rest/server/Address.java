package io.cleave.node.rest.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.engine.support.json.Errors;
import io.cleave.node.rest.http.Routes;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A request's target, decoded. The path is cut at its slashes first, so an id may hold an encoded one. */
record Address(List<String> path, Map<String, String> parameters) {
    /** Parses the target as the server read it, one character for each byte. */
    static Address parse(String target) {
        String text = new String(target.getBytes(StandardCharsets.ISO_8859_1), UTF_8);
        int question = text.indexOf('?');
        List<String> path = Routes.segments(question < 0 ? text : text.substring(0, question));
        // Only in a query does a plus stand for a space.
        path.replaceAll(segment -> decode(segment.replace("+", "%2B")));
        return new Address(path, question < 0 ? Map.of() : parameters(text.substring(question + 1)));
    }

    private static Map<String, String> parameters(String query) {
        Map<String, String> parameters = new HashMap<>();
        for (String pair : query.split("&", -1)) {
            int equals = pair.indexOf('=');
            String name = decode(equals < 0 ? pair : pair.substring(0, equals));
            String value = equals < 0 ? "" : decode(pair.substring(equals + 1));
            String earlier = pair.isEmpty() ? null : parameters.put(name, value);
            if (earlier != null && !earlier.equals(value)) {
                throw Errors.illegalArgument("the parameter [%s] is given twice".formatted(name));
            }
        }
        return parameters;
    }

    private static String decode(String text) {
        try {
            return URLDecoder.decode(text, UTF_8);
        } catch (IllegalArgumentException _) {
            throw Errors.illegalArgument("[%s] has a malformed percent escape".formatted(text));
        }
    }
}
