package io.cleave.node.rest.http;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Json;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.units.TimeValue;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** One request, for one thread. It remembers what was read of it, so that the rest can be refused by name. */
public final class Request {
    private final Method method;
    private final List<String> path;
    private final Map<String, Integer> variables;
    private final Map<String, String> parameters;
    private final Set<String> unread;
    private final BytesRef body;
    private final String accept;

    private boolean bodyRead;

    /** The variables are positions in the path, by name. */
    public Request(
            Method method,
            List<String> path,
            Map<String, Integer> variables,
            Map<String, String> parameters,
            BytesRef body,
            String accept) {
        this.method = method;
        this.path = path;
        this.variables = variables;
        this.parameters = parameters;
        this.unread = new HashSet<>(parameters.keySet());
        this.body = body;
        this.accept = accept;
    }

    /** Whether the caller asks for JSON and not for text, where an endpoint has both. */
    public boolean prefersJson() {
        return accept.contains("json") && !accept.contains("text/plain");
    }

    public Method method() {
        return method;
    }

    public String path() {
        return "/" + String.join("/", path);
    }

    /** A path variable that every route of the handler has. */
    public String variable(String name) {
        return requireNonNull(optionalVariable(name), name);
    }

    public @Nullable String optionalVariable(String name) {
        Integer position = variables.get(name);
        return position == null ? null : path.get(position);
    }

    /** Whether the parameter was given. Asking does not count as reading it. */
    public boolean has(String name) {
        return parameters.containsKey(name);
    }

    /** Asking does not count as reading them. */
    public Set<String> parameterNames() {
        return parameters.keySet();
    }

    public @Nullable String string(String name) {
        String value = parameters.get(name);
        if (value != null) {
            unread.remove(name);
        }
        return value;
    }

    public String string(String name, String fallback) {
        return Objects.requireNonNullElse(string(name), fallback);
    }

    /** A parameter without a value, as in {@code ?pretty}, is true. */
    public boolean flag(String name, boolean fallback) {
        String value = string(name);
        return switch (value) {
            case null -> fallback;
            case "", "true" -> true;
            case "false" -> false;
            default -> throw unreadable(name, value, "[true] or [false]");
        };
    }

    public long number(String name, long fallback) {
        String value = string(name);
        try {
            return value == null ? fallback : Long.parseLong(value);
        } catch (NumberFormatException _) {
            throw unreadable(name, value, "a whole number");
        }
    }

    public int integer(String name, int fallback) {
        long value = number(name, fallback);
        if (value != (int) value) {
            throw unreadable(name, string(name), "a 32-bit whole number");
        }
        return (int) value;
    }

    /** Negative only for "-1". */
    public Duration time(String name, Duration fallback) {
        String value = string(name);
        return value == null ? fallback : TimeValue.parse(value, name);
    }

    /** Reads {@code timeout}, which runs from now. "-1" waits for a year. */
    public Deadline deadline(Duration fallback) {
        Duration timeout = time("timeout", fallback);
        return Deadline.after(timeout.isNegative() ? Duration.ofDays(365) : timeout);
    }

    /** The values between commas; none if the parameter is absent or empty. */
    public List<String> list(String name) {
        String value = string(name, "");
        return value.isEmpty() ? List.of() : List.of(value.split(",", -1));
    }

    /** The constant whose name, in lower case, is the parameter's value. */
    public <E extends Enum<E>> E choice(String name, E fallback) {
        String value = string(name);
        if (value == null) {
            return fallback;
        }
        E[] choices = fallback.getDeclaringClass().getEnumConstants();
        for (E choice : choices) {
            if (choice.name().equalsIgnoreCase(value)) {
                return choice;
            }
        }
        throw unreadable(name, value, "one of " + Arrays.toString(choices).toLowerCase(Locale.ROOT));
    }

    /** Empty if there is none. The array is never reused, so slices of it may be kept. */
    public BytesRef body() {
        bodyRead = true;
        return body;
    }

    public BytesRef requiredBody() {
        if (body.length == 0) {
            throw new CleaveException(ErrorCode.PARSE, "request body is required");
        }
        return body();
    }

    /** The body as a JSON object, which is empty if there is no body. */
    public Map<String, Object> bodyObject() {
        return body.length == 0 ? new LinkedHashMap<>() : Json.readObject(body());
    }

    /** Refuses the request if its handler left a parameter or the body unread. */
    public void requireFullyRead() {
        if (!unread.isEmpty()) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "request [%s] contains unrecognized parameter%s: [%s]"
                            .formatted(
                                    path(), unread.size() == 1 ? "" : "s", String.join("], [", new TreeSet<>(unread))));
        }
        if (body.length > 0 && !bodyRead) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "request [%s %s] does not support having a body".formatted(method, path()));
        }
    }

    private static CleaveException unreadable(String name, @Nullable String value, String expected) {
        return new CleaveException(
                ErrorCode.ILLEGAL_ARGUMENT,
                "Failed to parse value [%s] of the parameter [%s]: expected %s".formatted(value, name, expected));
    }
}
