package io.cleave.model.access;

import java.util.Map;
import java.util.TreeMap;

/**
 * A program's credentials. It never has more rights than its owner has now.
 *
 * @param secretHash a plain digest: the secret is random, so no slow hash is needed
 * @param expiration in epoch milliseconds, like {@code creation}; {@link #NEVER} if it does not expire
 * @param limits by name, the roles that narrow the owner's rights, if there are any
 */
public record ApiKey(
        String id,
        String name,
        String owner,
        String secretHash,
        long creation,
        long expiration,
        Map<String, Role> limits,
        Map<String, Object> metadata) {
    public static final long NEVER = Long.MAX_VALUE;

    public boolean hasExpired(long nowMillis) {
        return nowMillis >= expiration;
    }

    public Map<String, Object> limitsJson() {
        Map<String, Object> json = new TreeMap<>();
        limits.forEach((label, role) -> json.put(label, role.json()));
        return json;
    }

    public Map<String, Object> json() {
        return Map.of(
                "name",
                name,
                "owner",
                owner,
                "hash",
                secretHash,
                "creation",
                creation,
                "expiration",
                expiration,
                "limits",
                limitsJson(),
                "metadata",
                metadata);
    }

    static ApiKey of(String id, Stored stored) {
        Map<String, Role> limits = new TreeMap<>();
        stored.map("limits").forEach((label, role) -> limits.put(label, Role.of(new Stored((Map<?, ?>) role))));
        return new ApiKey(
                id,
                stored.string("name"),
                stored.string("owner"),
                stored.string("hash"),
                stored.number("creation"),
                stored.number("expiration"),
                limits,
                stored.map("metadata"));
    }

    @Override
    public String toString() {
        return id;
    }
}
