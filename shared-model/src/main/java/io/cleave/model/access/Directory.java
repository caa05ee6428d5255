package io.cleave.model.access;

import io.cleave.model.topology.Topology;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The users, roles and API keys of one topology, by name or id, the built-in ones included. */
public record Directory(Map<String, User> users, Map<String, Role> roles, Map<String, ApiKey> keys) {
    /** The prefixes of their entries' keys. */
    public static final String USERS = "security/user/";

    public static final String ROLES = "security/role/";
    public static final String KEYS = "security/key/";

    public static Directory of(Topology topology) {
        Map<String, User> users = new TreeMap<>(Map.of(User.ADMIN.name(), User.ADMIN));
        Map<String, Role> roles = new TreeMap<>(Role.BUILT_IN);
        Map<String, ApiKey> keys = new TreeMap<>();
        topology.entries().forEach((key, value) -> {
            String name = key.substring(key.lastIndexOf('/') + 1);
            if (key.startsWith(USERS)) {
                users.put(name, User.of(name, new Stored(value)));
            } else if (key.startsWith(ROLES)) {
                roles.put(name, Role.of(new Stored(value)));
            } else if (key.startsWith(KEYS)) {
                keys.put(name, ApiKey.of(name, new Stored(value)));
            }
        });
        return new Directory(
                Collections.unmodifiableMap(users),
                Collections.unmodifiableMap(roles),
                Collections.unmodifiableMap(keys));
    }

    /** Null if there is no such user, or the user is disabled. A role that does not exist grants nothing. */
    @Nullable
    Identity identity(String name, @Nullable ApiKey key) {
        User user = users.get(name);
        if (user == null || !user.enabled()) {
            return null;
        }
        List<Role> held = new ArrayList<>();
        for (String label : user.roles()) {
            Role role = roles.get(label);
            if (role != null) {
                held.add(role);
            }
        }
        return new Identity(
                user,
                key,
                new Rights(
                        held, key == null ? List.of() : List.copyOf(key.limits().values())));
    }
}
