package io.cleave.model.access;

import java.util.List;
import java.util.Map;

/** Gives some roles to every member of any of some groups of the OpenID provider. */
public record RoleMapping(List<String> groups, List<String> roles, boolean enabled, Map<String, Object> metadata) {
    public Map<String, Object> json() {
        return Map.of("groups", groups, "roles", roles, "enabled", enabled, "metadata", metadata);
    }

    static RoleMapping of(Stored stored) {
        return new RoleMapping(
                stored.strings("groups"), stored.strings("roles"), stored.flag("enabled"), stored.map("metadata"));
    }

    public RoleMapping without(String role) {
        return new RoleMapping(
                groups, roles.stream().filter(each -> !each.equals(role)).toList(), enabled, metadata);
    }
}
