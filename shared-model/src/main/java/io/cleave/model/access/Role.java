package io.cleave.model.access;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.text.Glob;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Privileges, under Elasticsearch's names for them.
 *
 * @param cluster any of {@link #CLUSTER}
 */
public record Role(List<String> cluster, List<Grant> indices, Limits limits) {
    private static final Map<String, Set<Privilege>> CLUSTER = Map.of(
            "all", Set.of(Privilege.values()),
            "monitor", Set.of(Privilege.ANY, Privilege.VIEW, Privilege.MONITOR));
    private static final Map<String, Set<Privilege>> COLLECTION = Map.of(
            "all", Set.of(Privilege.ANY, Privilege.VIEW, Privilege.READ, Privilege.WRITE, Privilege.MANAGE),
            "manage", Set.of(Privilege.ANY, Privilege.VIEW, Privilege.MANAGE),
            "write", Set.of(Privilege.ANY, Privilege.VIEW, Privilege.WRITE),
            "read", Set.of(Privilege.ANY, Privilege.VIEW, Privilege.READ),
            "view_index_metadata", Set.of(Privilege.ANY, Privilege.VIEW));

    public static final String SUPERUSER = "superuser";
    public static final Map<String, Role> BUILT_IN = Map.of(
            SUPERUSER,
            new Role(List.of("all"), List.of()),
            "monitor",
            new Role(List.of("monitor"), List.of()),
            "viewer",
            new Role(List.of("monitor"), List.of(new Grant(List.of("*"), List.of("read")))),
            "editor",
            new Role(List.of("monitor"), List.of(new Grant(List.of("*"), List.of("all")))));

    /** Privileges on the collections and aliases whose names match. A pattern with a colon is for remote names alone. */
    public record Grant(List<String> names, List<String> privileges) {
        public Grant {
            names = List.copyOf(names);
            privileges = List.copyOf(privileges);
            requireKnown(privileges, COLLECTION, "index");
            if (names.isEmpty() || privileges.isEmpty()) {
                throw illegal("each of [indices] needs [names] and [privileges]");
            }
            for (String name : names) {
                if (!name.matches("[^-/?,\\s][^/?,\\s]*")) {
                    throw illegal("[%s] is not a name, or a pattern whose only wildcard is *".formatted(name));
                }
            }
        }

        private boolean covers(String name) {
            boolean remote = name.indexOf(':') >= 0;
            for (String pattern : names) {
                if (remote == (pattern.indexOf(':') >= 0) && Glob.matches(pattern, name)) {
                    return true;
                }
            }
            return false;
        }
    }

    public Role {
        cluster = List.copyOf(cluster);
        indices = List.copyOf(indices);
        requireKnown(cluster, CLUSTER, "cluster");
    }

    /** On this name or, without one, on anything. */
    public Role(List<String> cluster, List<Grant> indices) {
        this(cluster, indices, Limits.NONE);
    }

    boolean grants(Privilege privilege, @Nullable String name) {
        if (includes(cluster, CLUSTER, privilege)) {
            return true;
        }
        for (Grant grant : indices) {
            if (includes(grant.privileges, COLLECTION, privilege) && (name == null || grant.covers(name))) {
                return true;
            }
        }
        return false;
    }

    private static boolean includes(List<String> labels, Map<String, Set<Privilege>> meanings, Privilege privilege) {
        for (String label : labels) {
            if (meanings.getOrDefault(label, Set.of()).contains(privilege)) {
                return true;
            }
        }
        return false;
    }

    private static void requireKnown(List<String> labels, Map<String, Set<Privilege>> meanings, String kind) {
        for (String label : labels) {
            if (!meanings.containsKey(label)) {
                throw illegal("the %s privilege [%s] is not supported: use one of %s"
                        .formatted(kind, label, new TreeSet<>(meanings.keySet())));
            }
        }
    }

    private static CleaveException illegal(String reason) {
        return new CleaveException(ErrorCode.ILLEGAL_ARGUMENT, reason);
    }

    /** As it is stored, which is also Elasticsearch's form. */
    public Map<String, Object> json() {
        Map<String, Object> json = new TreeMap<>(Map.of(
                "cluster",
                cluster,
                "indices",
                indices.stream()
                        .map(grant -> Map.of("names", grant.names, "privileges", grant.privileges))
                        .toList()));
        if (!limits.equals(Limits.NONE)) {
            json.put("limits", limits.json());
        }
        return json;
    }

    static Role of(Stored stored) {
        return new Role(
                stored.strings("cluster"),
                stored.objects("indices").stream()
                        .map(grant -> new Grant(grant.strings("names"), grant.strings("privileges")))
                        .toList(),
                stored.fields().containsKey("limits") ? Limits.of(stored.map("limits")) : Limits.NONE);
    }
}
