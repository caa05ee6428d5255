package io.cleave.control.membership;

import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds the nodes that the control plane hears but their peers do not. A node is <em>suspect</em> while most of its
 * probed links are broken, in either direction, and a peer at the far end of one can still reach others. After a while
 * it is <em>cut off</em>. If every link is broken, no node is better placed than another, and none is suspect.
 */
final class CutOffNodes {
    /** Long enough for a node that has just started or thawed to be probed again. */
    static final Duration PATIENCE = Duration.ofSeconds(4);

    private volatile Map<String, Duration> suspectSince = Map.of();

    /**
     * Returns the nodes that are no longer suspect.
     *
     * @param probes of each node whose heartbeats arrive, whether each peer answered
     */
    Set<String> review(Map<String, Map<String, Boolean>> probes, Duration now) {
        Map<String, Map<String, Boolean>> links = new HashMap<>();
        probes.forEach((node, peers) -> peers.forEach((peer, answered) -> {
            if (probes.containsKey(peer)) {
                links.computeIfAbsent(node, _ -> new HashMap<>()).merge(peer, answered, Boolean::logicalAnd);
                links.computeIfAbsent(peer, _ -> new HashMap<>()).merge(node, answered, Boolean::logicalAnd);
            }
        }));
        Map<String, Duration> before = suspectSince;
        suspectSince = links.keySet().stream()
                .filter(node -> isSuspect(node, links))
                .collect(Collectors.toMap(node -> node, node -> before.getOrDefault(node, now)));
        return before.keySet().stream().filter(node -> !isSuspect(node)).collect(Collectors.toSet());
    }

    private static boolean isSuspect(String node, Map<String, Map<String, Boolean>> links) {
        Map<String, Boolean> own = links.getOrDefault(node, Map.of());
        List<String> lost = own.keySet().stream()
                .filter(peer -> !own.getOrDefault(peer, true))
                .toList();
        return 2 * lost.size() > own.size()
                && lost.stream().anyMatch(peer -> isWellPlaced(links.getOrDefault(peer, Map.of())));
    }

    private static boolean isWellPlaced(Map<String, Boolean> links) {
        return 2 * Collections.frequency(links.values(), true) >= links.size();
    }

    boolean isSuspect(String node) {
        return suspectSince.containsKey(node);
    }

    /** Zero unless the node is cut off. */
    Duration cutOffFor(String node, Duration now) {
        Duration suspected = now.minus(suspectSince.getOrDefault(node, now));
        return suspected.compareTo(PATIENCE) > 0 ? suspected : Duration.ZERO;
    }
}
