package io.cleave.model.access;

import io.cleave.model.topology.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The users, roles, API keys and role mappings of one topology, by name or id, the built-in ones included. */
public record Directory(
        Map<String, User> users, Map<String, Role> roles, Map<String, ApiKey> keys, Map<String, RoleMapping> mappings) {
    /** The prefixes of their entries' keys. */
    public static final String USERS = "security/user/";

    public static final String ROLES = "security/role/";
    public static final String KEYS = "security/key/";
    public static final String MAPPINGS = "security/mapping/";

    public static Directory of(Topology topology) {
        Map<String, User> users = new TreeMap<>(Map.of(User.ADMIN.name(), User.ADMIN));
        Map<String, Role> roles = new TreeMap<>(Role.BUILT_IN);
        Map<String, ApiKey> keys = new TreeMap<>();
        Map<String, RoleMapping> mappings = new TreeMap<>();
        topology.entries().forEach((key, value) -> {
            String name = key.substring(key.lastIndexOf('/') + 1);
            if (key.startsWith(USERS)) {
                users.put(name, User.of(name, new Stored(value)));
            } else if (key.startsWith(ROLES)) {
                roles.put(name, Role.of(new Stored(value)));
            } else if (key.startsWith(KEYS)) {
                keys.put(name, ApiKey.of(name, new Stored(value)));
            } else if (key.startsWith(MAPPINGS)) {
                mappings.put(name, RoleMapping.of(new Stored(value)));
            }
        });
        return new Directory(
                Collections.unmodifiableMap(users),
                Collections.unmodifiableMap(roles),
                Collections.unmodifiableMap(keys),
                Collections.unmodifiableMap(mappings));
    }

    /** Null if there is no such user, or the user is disabled. A role that does not exist grants nothing. */
    @Nullable
    Identity identity(String name, @Nullable ApiKey key) {
        User user = users.get(name);
        if (user == null || !user.enabled()) {
            return null;
        }
        return new Identity(
                user,
                key,
                new Rights(
                        rolesOf(user),
                        key == null ? List.of() : List.copyOf(key.limits().values())));
    }

    /** Null if none of the user's groups has a role. The identity keeps only those that have, so its ticket is short. */
    @Nullable
    Identity identity(ExternalUser external) {
        Set<String> groups = new TreeSet<>();
        Set<String> granted = new TreeSet<>();
        for (RoleMapping mapping : mappings.values()) {
            for (String group : mapping.groups()) {
                if (mapping.enabled() && external.groups().contains(group)) {
                    groups.add(group);
                    granted.addAll(mapping.roles());
                }
            }
        }
        User user =
                new User(external.name(), "", List.copyOf(granted), true, Map.of("metadata", Map.of("groups", groups)));
        List<Role> held = rolesOf(user);
        return held.isEmpty()
                ? null
                : new Identity(
                        user,
                        null,
                        new Rights(held, List.of()),
                        new ExternalUser(external.name(), groups, external.expiration()));
    }

    private List<Role> rolesOf(User user) {
        List<Role> held = new ArrayList<>();
        for (String label : user.roles()) {
            Role role = roles.get(label);
            if (role != null) {
                held.add(role);
            }
        }
        return held;
    }
}
