package io.cleave.node.rest.security;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.access.ApiKey;
import io.cleave.model.access.Directory;
import io.cleave.model.access.ExternalUser;
import io.cleave.model.access.Hashes;
import io.cleave.model.access.Identity;
import io.cleave.model.access.Privilege;
import io.cleave.model.access.User;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.access.Gate;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;

/** Creates, shows, changes and deletes users. */
@Component
final class UserEndpoints implements Endpoints {
    private static final int MIN_PASSWORD = 8;
    private static final int MAX_PASSWORD = 1024;

    private final Gate gate;
    private final Changes changes;

    UserEndpoints(Gate gate, Changes changes) {
        this.gate = gate;
        this.changes = changes;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::put, "PUT,POST /_security/user/{name}")
                .add(Need.ADMINISTER, this::get, "GET /_security/user", "GET /_security/user/{name}")
                .add(Need.ADMINISTER, this::delete, "DELETE /_security/user/{name}")
                .add(
                        Need.ANY,
                        this::changePassword,
                        "PUT,POST /_security/user/_password",
                        "PUT,POST /_security/user/{name}/_password")
                .add(Need.ADMINISTER, request -> enable(request, true), "PUT,POST /_security/user/{name}/_enable")
                .add(Need.ADMINISTER, request -> enable(request, false), "PUT,POST /_security/user/{name}/_disable")
                .add(Need.ANY, _ -> UserEndpoints::whoAmI, "GET /_security/_authenticate");
    }

    private Handler.Work put(Request request) {
        String name = changeable(request.variable("name"));
        Options body = readSecretBody(request);
        if (!body.has("roles") || !body.string("username", name).equals(name)) {
            throw Errors.invalid("[roles] is required, and [username] must be the name in the path");
        }
        List<String> roles = body.strings("roles");
        boolean enabled = body.flag("enabled", true);
        Map<String, Object> profile = new TreeMap<>(Map.of("metadata", body.map("metadata")));
        Stream.of("full_name", "email").forEach(key -> profile.compute(key, (_, _) -> body.string(key)));
        String password = body.string("password");
        body.done();
        String hash = password == null ? null : hash(password);
        return changes.work(request, directory -> {
            RoleEndpoints.requireAll(roles, directory);
            User old = directory.users().get(name);
            String kept = hash != null || old == null ? hash : old.passwordHash();
            if (kept == null) {
                throw Errors.invalid("a new user needs a [password]");
            }
            return new Changes.Change(
                    store(new User(name, kept, roles, enabled, profile)), Response.of(Map.of("created", old == null)));
        });
    }

    private Handler.Work changePassword(Request request) {
        Caller caller = Caller.current();
        String own = caller.identity().user().name();
        String name = requireNonNullElse(request.optionalVariable("name"), own);
        // A key that could set its owner's password would have all of the owner's rights.
        if (!name.equals(own) || caller.identity().key() != null) {
            caller.require(Privilege.ADMINISTER);
        }
        changeable(name);
        Options body = readSecretBody(request);
        String password = body.string("password", "");
        body.done();
        String hash = hash(password);
        return change(request, name, old -> new User(name, hash, old.roles(), old.enabled(), old.profile()));
    }

    private Handler.Work enable(Request request, boolean enabled) {
        String name = changeable(request.variable("name"));
        return change(request, name, old -> new User(name, old.passwordHash(), old.roles(), enabled, old.profile()));
    }

    private Handler.Work change(Request request, String name, UnaryOperator<User> change) {
        return changes.work(request, directory -> {
            User old = directory.users().get(name);
            if (old == null) {
                throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "there is no user [%s]".formatted(name));
            }
            return new Changes.Change(store(change.apply(old)), Response.of(Map.of()));
        });
    }

    /** The user's keys go too, or a later user of the same name would bring them back to life. */
    private Handler.Work delete(Request request) {
        String name = changeable(request.variable("name"));
        return changes.work(request, directory -> {
            List<Edit> edits = new ArrayList<>();
            if (directory.users().containsKey(name)) {
                edits.add(new Edit.RemoveEntry(Directory.USERS + name));
                directory.keys().values().stream()
                        .filter(key -> key.owner().equals(name))
                        .forEach(key -> edits.add(new Edit.RemoveEntry(Directory.KEYS + key.id())));
            }
            return new Changes.Change(edits, Changes.found(!edits.isEmpty()));
        });
    }

    private Handler.Work get(Request request) {
        return () -> Changes.show(
                gate.authenticator().directory().users(), request.optionalVariable("name"), UserEndpoints::shown);
    }

    private static Response whoAmI() {
        Identity identity = Caller.current().identity();
        ApiKey key = identity.key();
        Map<String, Object> json = shown(identity.user());
        Map<String, String> realm = identity.external() == null
                ? Map.of("name", "cleave", "type", "native")
                : Map.of("name", "oidc", "type", "oidc");
        json.putAll(Map.of(
                "authentication_realm",
                realm,
                "lookup_realm",
                realm,
                "authentication_type",
                key == null ? "realm" : "api_key"));
        if (key != null) {
            json.put("api_key", Map.of("id", key.id(), "name", key.name()));
        }
        return Response.of(json);
    }

    private static Map<String, Object> shown(User user) {
        Map<String, Object> json = new TreeMap<>(user.profile());
        json.putAll(Map.of("username", user.name(), "roles", user.roles(), "enabled", user.enabled()));
        return json;
    }

    static List<Edit> store(User user) {
        return List.of(new Edit.PutEntry(Directory.USERS + user.name(), Changes.checkSize(user.json())));
    }

    /** A parser's message quotes the text that it stumbled on, which may be the password. */
    private static Options readSecretBody(Request request) {
        try {
            return Options.body("user", Json.readObject(request.requiredBody()));
        } catch (JacksonException _) {
            throw new CleaveException(ErrorCode.X_CONTENT_PARSE, "the body is not valid JSON");
        }
    }

    private static String hash(String password) {
        if (password.length() < MIN_PASSWORD || password.length() > MAX_PASSWORD) {
            throw Errors.invalid("a password must have %d to %d characters".formatted(MIN_PASSWORD, MAX_PASSWORD));
        }
        return Hashes.ofPassword(password);
    }

    private static String changeable(String name) {
        if (name.equals(User.ADMIN.name())) {
            throw Errors.illegalArgument("the user [admin] is built in; its password is CLEAVE_PASSWORD");
        }
        if (name.startsWith(ExternalUser.PREFIX)) {
            throw Errors.illegalArgument("[%s] is a user of the OpenID provider, and is changed there".formatted(name));
        }
        return Changes.checkName("user", name);
    }
}
