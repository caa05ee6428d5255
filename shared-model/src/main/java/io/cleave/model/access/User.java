package io.cleave.model.access;

import java.util.List;
import java.util.Map;

/**
 * Someone who logs in with a password.
 *
 * @param profile the full name, email and metadata, which are kept only to be shown
 */
public record User(String name, String passwordHash, List<String> roles, boolean enabled, Map<String, Object> profile) {
    /** Its password is in each process's environment, and nowhere in the topology. */
    public static final User ADMIN =
            new User("admin", "", List.of(Role.SUPERUSER), true, Map.of("metadata", Map.of("_reserved", true)));

    public Map<String, Object> json() {
        return Map.of("hash", passwordHash, "roles", roles, "enabled", enabled, "profile", profile);
    }

    static User of(String name, Stored stored) {
        return new User(
                name, stored.string("hash"), stored.strings("roles"), stored.flag("enabled"), stored.map("profile"));
    }

    @Override
    public String toString() {
        return name;
    }
}
