package io.cleave.node.coordination.byquery;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.text.Glob;
import io.cleave.model.units.TimeValue;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The {@code source.remote} of a reindex. Its text leaves out the credentials. */
public record RemoteHost(URI address, Map<String, String> headers, Duration socketTimeout, Duration connectTimeout) {
    /** A property of each node, and no cluster setting, so that no request can widen where a node connects to. */
    public static final String ALLOWED = "reindex.remote.whitelist";

    private static final Pattern ADDRESS =
            Pattern.compile("https?://([\\w.-]+|\\[[\\p{XDigit}:]+]):\\d{1,5}(/[\\w.~-]+)*/?");

    /** The patterns are of {@code host:port}. */
    public static RemoteHost read(Options remote, List<String> allowed) {
        String host = remote.requiredString("host");
        if (!ADDRESS.matcher(host).matches()) {
            throw Errors.illegalArgument(
                    "[remote.host] must be of the form http[s]://host:port[/path], without credentials");
        }
        URI address = URI.create(host.replaceFirst("/$", ""));
        if (!Glob.matchesAny(allowed, address.getAuthority())) {
            throw Errors.illegalArgument("[%s] not whitelisted in %s, which is a property of each node"
                    .formatted(address.getAuthority(), ALLOWED));
        }
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        remote.map("headers").forEach((name, value) -> headers.put(name, String.valueOf(value)));
        if (remote.has("api_key")) {
            headers.put("Authorization", "ApiKey " + remote.requiredString("api_key"));
        } else if (remote.has("username") || remote.has("password")) {
            String pair = remote.requiredString("username") + ":" + remote.requiredString("password");
            headers.put("Authorization", "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
        }
        RemoteHost read =
                new RemoteHost(address, headers, timeout(remote, "socket_timeout"), timeout(remote, "connect_timeout"));
        remote.done();
        try {
            var _ = read.request("");
        } catch (IllegalArgumentException _) {
            throw Errors.illegalArgument(
                    "[remote.host] or one of the headers %s cannot be sent".formatted(headers.keySet()));
        }
        return read;
    }

    private static Duration timeout(Options remote, String name) {
        Duration timeout = TimeValue.parse(remote.string(name, "30s"), name);
        if (!timeout.isPositive() || timeout.toHours() > 0) {
            throw Errors.illegalArgument("[%s] must be above zero and under an hour".formatted(name));
        }
        return timeout;
    }

    HttpRequest.Builder request(String path) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(address + path)).header("Content-Type", "application/json");
        headers.forEach(request::setHeader);
        return request;
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
