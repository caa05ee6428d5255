package io.cleave.node.rest.security;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.access.Directory;
import io.cleave.model.access.Limits;
import io.cleave.model.access.Role;
import io.cleave.model.access.User;
import io.cleave.model.control.Edit;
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
import org.springframework.stereotype.Component;

/** Creates, shows and deletes roles. */
@Component
final class RoleEndpoints implements Endpoints {
    private final Gate gate;
    private final Changes changes;

    RoleEndpoints(Gate gate, Changes changes) {
        this.gate = gate;
        this.changes = changes;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::put, "PUT,POST /_security/role/{name}")
                .add(Need.ADMINISTER, this::get, "GET /_security/role", "GET /_security/role/{name}")
                .add(Need.ADMINISTER, this::delete, "DELETE /_security/role/{name}");
    }

    /** Security by field or by query is refused by name, like any other key that is not read here. */
    static Role read(Options body) {
        List<Role.Grant> grants = new ArrayList<>();
        for (Object each : body.list("indices")) {
            Options grant = Options.body("indices", each);
            grants.add(new Role.Grant(grant.strings("names"), grant.strings("privileges")));
            grant.done();
        }
        Options limits = body.object("limits");
        Role role = new Role(
                body.strings("cluster"),
                grants,
                new Limits(
                        limits.integer(Limits.SEARCHES, 0, 1, Integer.MAX_VALUE),
                        limits.integer(Limits.WRITES, 0, 1, Integer.MAX_VALUE)));
        limits.done();
        body.done();
        return role;
    }

    private Handler.Work put(Request request) {
        String name = changeable(request);
        Map<String, Object> entry =
                Changes.checkSize(read(Options.body("role", Json.readObject(request.requiredBody())))
                        .json());
        return changes.work(
                request,
                directory -> new Changes.Change(
                        List.of(new Edit.PutEntry(Directory.ROLES + name, entry)),
                        Response.of(Map.of(
                                "role", Map.of("created", !directory.roles().containsKey(name))))));
    }

    private Handler.Work get(Request request) {
        return () -> Changes.show(gate.authenticator().directory().roles(), request.optionalVariable("name"), role -> {
            Map<String, Object> json = new TreeMap<>(role.json());
            // The official clients expect these.
            json.putAll(Map.of("applications", List.of(), "run_as", List.of(), "metadata", Map.of()));
            return json;
        });
    }

    private Handler.Work delete(Request request) {
        String name = changeable(request);
        return changes.work(request, directory -> {
            boolean found = directory.roles().containsKey(name);
            List<Edit> edits =
                    new ArrayList<>(found ? List.of(new Edit.RemoveEntry(Directory.ROLES + name)) : List.of());
            // Its users and groups lose it too, or a later role of the same name would be theirs.
            directory.users().values().stream()
                    .filter(user -> found && user.roles().contains(name))
                    .forEach(user -> edits.addAll(UserEndpoints.store(new User(
                            user.name(),
                            user.passwordHash(),
                            user.roles().stream()
                                    .filter(role -> !role.equals(name))
                                    .toList(),
                            user.enabled(),
                            user.profile()))));
            directory.mappings().forEach((label, mapping) -> {
                if (found && mapping.roles().contains(name)) {
                    edits.add(RoleMappingEndpoints.store(label, mapping.without(name)));
                }
            });
            return new Changes.Change(edits, Changes.found(found));
        });
    }

    static void requireAll(List<String> roles, Directory directory) {
        for (String role : roles) {
            if (!directory.roles().containsKey(role)) {
                throw Errors.illegalArgument("there is no role [%s]".formatted(role));
            }
        }
    }

    private static String changeable(Request request) {
        String name = Changes.checkName("role", request.variable("name"));
        if (Role.BUILT_IN.containsKey(name)) {
            throw Errors.illegalArgument("the role [%s] is built in, and cannot be changed".formatted(name));
        }
        return name;
    }
}
