package io.cleave.model.topology;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/**
 * A data node.
 *
 * @param folderId made when the node's folder was, so that two processes with one name are told apart
 * @param roles without DATA, a node holds no cores and only coordinates requests
 * @param levels those that its release speaks
 * @param live whether the control plane has heard from the node lately
 */
public record Node(
        String name,
        String folderId,
        String host,
        int httpPort,
        int transportPort,
        String zone,
        Map<String, String> attributes,
        Set<Role> roles,
        Levels levels,
        boolean live) {
    /** What a node does besides coordinating. */
    public enum Role {
        DATA,
        /** Runs ingest pipelines, also for nodes that do not. */
        INGEST
    }

    public Node {
        roles = Set.copyOf(roles);
        // The first release stored none.
        levels = Objects.requireNonNullElse(levels, Levels.FIRST);
        attributes = Collections.unmodifiableMap(new TreeMap<>(attributes));
    }

    /** A node of this release. */
    public Node(
            String name,
            String folderId,
            String host,
            int httpPort,
            int transportPort,
            String zone,
            Map<String, String> attributes,
            Set<Role> roles,
            boolean live) {
        this(name, folderId, host, httpPort, transportPort, zone, attributes, roles, Levels.OWN, live);
    }

    /** A node of this release with every role. */
    public Node(
            String name,
            String folderId,
            String host,
            int httpPort,
            int transportPort,
            String zone,
            Map<String, String> attributes,
            boolean live) {
        this(name, folderId, host, httpPort, transportPort, zone, attributes, Set.of(Role.values()), live);
    }

    /** The roles in lower case, in a fixed order. */
    public List<String> roleNames() {
        return roles.stream()
                .sorted()
                .map(role -> role.name().toLowerCase(Locale.ROOT))
                .toList();
    }

    public boolean holdsData() {
        return roles.contains(Role.DATA);
    }

    public Node withLive(boolean live) {
        return new Node(name, folderId, host, httpPort, transportPort, zone, attributes, roles, levels, live);
    }
}
