package io.cleave.node.rest.security;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.access.Directory;
import io.cleave.model.access.RoleMapping;
import io.cleave.model.control.Edit;
import io.cleave.node.coordination.access.Gate;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** Creates, shows and deletes the mappings from the OpenID provider's groups to roles. */
@Component
final class RoleMappingEndpoints implements Endpoints {
    private final Gate gate;
    private final Changes changes;

    RoleMappingEndpoints(Gate gate, Changes changes) {
        this.gate = gate;
        this.changes = changes;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::put, "PUT,POST /_security/role_mapping/{name}")
                .add(Need.ADMINISTER, this::get, "GET /_security/role_mapping", "GET /_security/role_mapping/{name}")
                .add(Need.ADMINISTER, this::delete, "DELETE /_security/role_mapping/{name}");
    }

    private Handler.Work put(Request request) {
        String name = Changes.checkName("role mapping", request.variable("name"));
        Options body = Options.body("role_mapping", Json.readObject(request.requiredBody()));
        if (!body.has("roles")) {
            throw Errors.invalid("a role mapping needs [roles]");
        }
        RoleMapping mapping = new RoleMapping(
                groupsOf(body.object("rules")),
                body.strings("roles"),
                body.flag("enabled", true),
                body.map("metadata"));
        body.done();
        Edit edit = store(name, mapping);
        return changes.work(request, directory -> {
            RoleEndpoints.requireAll(mapping.roles(), directory);
            return new Changes.Change(
                    List.of(edit),
                    Response.of(Map.of(
                            "role_mapping",
                            Map.of("created", !directory.mappings().containsKey(name)))));
        });
    }

    /** Every other rule of Elasticsearch's is refused by name. */
    private static List<String> groupsOf(Options rules) {
        Options field = rules.object("field");
        List<String> groups = field.strings("groups");
        field.done();
        rules.done();
        if (groups.isEmpty()) {
            throw Errors.invalid("a role mapping needs at least one group in [rules.field.groups]");
        }
        for (String group : groups) {
            // Elasticsearch would read these as patterns. A path such as /staff/ops is a name.
            if (group.matches("|.*[*?].*|/.*/")) {
                throw Errors.invalid(
                        "a group is given by its whole name, and [%s] is empty or a pattern".formatted(group));
            }
        }
        return groups;
    }

    private Handler.Work get(Request request) {
        return () -> Changes.show(
                gate.authenticator().directory().mappings(),
                request.optionalVariable("name"),
                mapping -> Map.of(
                        "enabled", mapping.enabled(),
                        "roles", mapping.roles(),
                        "rules", Map.of("field", Map.of("groups", mapping.groups())),
                        "metadata", mapping.metadata()));
    }

    private Handler.Work delete(Request request) {
        String name = Changes.checkName("role mapping", request.variable("name"));
        return changes.work(request, directory -> {
            boolean found = directory.mappings().containsKey(name);
            return new Changes.Change(
                    found ? List.of(new Edit.RemoveEntry(Directory.MAPPINGS + name)) : List.of(), Changes.found(found));
        });
    }

    static Edit store(String name, RoleMapping mapping) {
        return new Edit.PutEntry(Directory.MAPPINGS + name, Changes.checkSize(mapping.json()));
    }
}
