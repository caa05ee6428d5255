package io.cleave.node.rest.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.access.ApiKey;
import io.cleave.model.access.Directory;
import io.cleave.model.access.Hashes;
import io.cleave.model.access.Identity;
import io.cleave.model.access.Role;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.units.TimeValue;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.access.Gate;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Creates, lists and invalidates API keys. Only an administrator sees those of other users. */
@Component
final class ApiKeyEndpoints implements Endpoints {
    private static final int MAX_KEYS_OF_A_USER = 100;
    private static final int MAX_KEYS = 10_000;

    private final Gate gate;
    private final Changes changes;

    ApiKeyEndpoints(Gate gate, Changes changes) {
        this.gate = gate;
        this.changes = changes;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ANY, this::create, "PUT,POST /_security/api_key")
                .add(Need.ANY, this::list, "GET /_security/api_key")
                .add(Need.ANY, this::invalidate, "DELETE /_security/api_key");
    }

    private Handler.Work create(Request request) {
        Caller caller = Caller.current();
        if (caller.identity().key() != null) {
            throw new CleaveException(ErrorCode.FORBIDDEN, "an API key cannot make another, which could outlive it");
        }
        if (caller.identity().external() != null) {
            throw new CleaveException(
                    ErrorCode.FORBIDDEN,
                    "a user of the OpenID provider cannot make an API key, which would outlive the user's groups");
        }
        Options body = Options.body("api_key", Json.readObject(request.requiredBody()));
        String name = body.string("name", "");
        String lifetime = body.string("expiration");
        Duration life = lifetime == null ? null : TimeValue.parse(lifetime, "expiration");
        if (name.isBlank() || name.length() > 256 || (life != null && !life.isPositive())) {
            throw Errors.invalid(
                    "an API key needs a [name] of 1 to 256 characters, and any [expiration] must be above 0");
        }
        Map<String, Role> limits = new TreeMap<>();
        body.map("role_descriptors")
                .forEach((label, role) -> limits.put(label, RoleEndpoints.read(Options.body(label, role))));
        long now = System.currentTimeMillis();
        String secret = Hashes.random();
        ApiKey key = new ApiKey(
                Hashes.random(),
                name,
                caller.identity().user().name(),
                Hashes.digest(secret),
                now,
                life == null ? ApiKey.NEVER : now + life.toMillis(),
                limits,
                body.map("metadata"));
        body.done();
        Map<String, Object> answer = brief(key);
        answer.put("api_key", secret);
        answer.put("encoded", Base64.getEncoder().encodeToString((key.id() + ":" + secret).getBytes(UTF_8)));
        return changes.work(request, directory -> new Changes.Change(add(key, directory, caller), Response.of(answer)));
    }

    /** Expired keys are swept out on the way. */
    private static List<Edit> add(ApiKey key, Directory directory, Caller caller) {
        List<Edit> edits = new ArrayList<>();
        int own = 0;
        for (ApiKey other : directory.keys().values()) {
            if (other.hasExpired(key.creation())) {
                edits.add(new Edit.RemoveEntry(Directory.KEYS + other.id()));
            } else if (other.owner().equals(key.owner())) {
                own++;
            }
        }
        if ((own >= MAX_KEYS_OF_A_USER && !caller.administers())
                || directory.keys().size() - edits.size() >= MAX_KEYS) {
            throw Errors.illegalArgument("a user may have %d API keys, and a cluster %d: invalidate some"
                    .formatted(MAX_KEYS_OF_A_USER, MAX_KEYS));
        }
        edits.add(new Edit.PutEntry(Directory.KEYS + key.id(), Changes.checkSize(key.json())));
        return edits;
    }

    private Handler.Work list(Request request) {
        Predicate<ApiKey> wanted = select(
                request.list("id"), request.string("name"), request.string("username"), request.flag("owner", false));
        boolean activeOnly = request.flag("active_only", false);
        return () -> Response.of(Map.of(
                "api_keys",
                gate.authenticator().directory().keys().values().stream()
                        .filter(wanted)
                        .filter(key -> !activeOnly || !key.hasExpired(System.currentTimeMillis()))
                        .sorted(Comparator.comparingLong(ApiKey::creation))
                        .map(ApiKeyEndpoints::shown)
                        .toList()));
    }

    private Handler.Work invalidate(Request request) {
        Options body = Options.body("api_key", Json.readObject(request.requiredBody()));
        List<String> ids = Stream.concat(body.strings("ids").stream(), body.strings("id").stream())
                .toList();
        String name = body.string("name");
        String user = body.string("username");
        boolean own = body.flag("owner", false);
        body.done();
        if (ids.isEmpty() && name == null && user == null && !own) {
            throw Errors.invalid("one of [ids], [name], [username] and [owner] must say which keys");
        }
        Predicate<ApiKey> wanted = select(ids, name, user, own);
        return changes.work(request, directory -> {
            List<String> gone = directory.keys().values().stream()
                    .filter(wanted)
                    .map(ApiKey::id)
                    .toList();
            return new Changes.Change(
                    gone.stream()
                            .<Edit>map(id -> new Edit.RemoveEntry(Directory.KEYS + id))
                            .toList(),
                    Response.of(Map.of(
                            "invalidated_api_keys",
                            gone,
                            "previously_invalidated_api_keys",
                            List.of(),
                            "error_count",
                            0)));
        });
    }

    /** A key that does not administer reaches only itself. */
    private static Predicate<ApiKey> select(
            List<String> ids, @Nullable String name, @Nullable String user, boolean ownOnly) {
        Caller caller = Caller.current();
        Identity identity = caller.identity();
        ApiKey used = identity.key();
        return key -> (ids.isEmpty() || ids.contains(key.id()))
                && (name == null || Patterns.of(name).select(key.name()))
                && (user == null || user.equals(key.owner()))
                && ((caller.administers() && !ownOnly)
                        || key.owner().equals(identity.user().name()))
                && (caller.administers() || used == null || used.id().equals(key.id()));
    }

    private static Map<String, Object> brief(ApiKey key) {
        Map<String, Object> json = new TreeMap<>(Map.of("id", key.id(), "name", key.name()));
        if (key.expiration() != ApiKey.NEVER) {
            json.put("expiration", key.expiration());
        }
        return json;
    }

    private static Map<String, Object> shown(ApiKey key) {
        Map<String, Object> json = brief(key);
        json.putAll(Map.of(
                "type",
                "rest",
                "creation",
                key.creation(),
                "invalidated",
                false,
                "username",
                key.owner(),
                "realm",
                "cleave",
                "metadata",
                key.metadata(),
                "role_descriptors",
                key.limitsJson()));
        return json;
    }
}
