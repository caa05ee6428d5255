package io.cleave.node.rest.http;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the handler of a path. A literal segment wins over a variable, and HEAD falls back on GET. */
public final class Routes {
    private final Branch root = new Branch();
    private final List<Route> all = new ArrayList<>();

    /**
     * Adds a handler under each of its routes.
     *
     * @param routes such as {@code "GET,POST /{index}/_search"}
     */
    public Routes add(Need need, Handler handler, String... routes) {
        for (String route : routes) {
            int space = route.indexOf(' ');
            String pattern = route.substring(space + 1);
            Branch branch = root;
            Map<String, Integer> variables = new HashMap<>();
            List<String> segments = segments(pattern);
            for (int position = 0; position < segments.size(); position++) {
                String segment = segments.get(position);
                if (segment.startsWith("{")) {
                    variables.put(segment.substring(1, segment.length() - 1), position);
                    branch = branch.variable();
                } else {
                    branch = branch.literals.computeIfAbsent(segment, _ -> new Branch());
                }
            }
            for (String method : route.substring(0, space).split(",", -1)) {
                Route added = new Route(Method.valueOf(method), pattern, variables, need, handler);
                all.add(added);
                if (branch.routes.put(added.method, added) != null) {
                    throw new IllegalArgumentException("%s %s has two handlers".formatted(method, pattern));
                }
            }
        }
        return this;
    }

    public List<Route> all() {
        return List.copyOf(all);
    }

    /** The route for a path of decoded segments. */
    public Route find(Method method, List<String> path) {
        Branch branch = root.match(path, 0);
        if (branch == null) {
            throw noHandler(method, path);
        }
        Route route = branch.routes.get(method);
        if (route == null && method == Method.HEAD) {
            route = branch.routes.get(Method.GET);
        }
        if (route == null) {
            // An endpoint that is not served, such as /_sql, also has the form of /{index}.
            if (!path.isEmpty() && path.getFirst().startsWith("_") && !root.literals.containsKey(path.getFirst())) {
                throw noHandler(method, path);
            }
            throw new CleaveException(
                    ErrorCode.METHOD_NOT_ALLOWED,
                    "Incorrect HTTP method for uri [/%s] and method [%s], allowed: %s"
                            .formatted(String.join("/", path), method, branch.routes.keySet()));
        }
        return route;
    }

    private static CleaveException noHandler(Method method, List<String> path) {
        return Errors.illegalArgument(
                "no handler found for uri [/%s] and method [%s]".formatted(String.join("/", path), method));
    }

    /** The parts of a path between its slashes. One slash at the end adds nothing. */
    public static List<String> segments(String path) {
        List<String> segments = new ArrayList<>(4);
        for (int start = 1; start < path.length(); ) {
            int slash = path.indexOf('/', start);
            int end = slash < 0 ? path.length() : slash;
            segments.add(path.substring(start, end));
            start = end + 1;
        }
        return segments;
    }

    /**
     * A handler under one pattern.
     *
     * @param variables the position of each in the path
     */
    public record Route(Method method, String pattern, Map<String, Integer> variables, Need need, Handler handler) {}

    private static final class Branch {
        final Map<String, Branch> literals = new HashMap<>();
        final Map<Method, Route> routes = new EnumMap<>(Method.class);
        private @Nullable Branch variable;

        Branch variable() {
            if (variable == null) {
                variable = new Branch();
            }
            return variable;
        }

        @Nullable
        Branch match(List<String> path, int position) {
            if (position == path.size()) {
                return routes.isEmpty() ? null : this;
            }
            String segment = path.get(position);
            Branch literal = literals.get(segment);
            Branch match = literal == null ? null : literal.match(path, position + 1);
            return match != null || variable == null || segment.isEmpty() ? match : variable.match(path, position + 1);
        }
    }
}
