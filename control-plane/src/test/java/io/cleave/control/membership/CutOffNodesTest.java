package io.cleave.control.membership;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class CutOffNodesTest {
    private static final List<String> NODES = List.of("a", "b", "c");
    private final CutOffNodes nodes = new CutOffNodes();

    @Test
    void aNodeThatNoPeerReachesIsCutOffAfterAWhile() {
        nodes.review(probes("ab", "ac"), Duration.ZERO);
        assertThat(NODES).filteredOn(nodes::isSuspect).containsExactly("a");
        assertThat(nodes.cutOffFor("a", CutOffNodes.PATIENCE)).isZero();
        assertThat(nodes.cutOffFor("a", CutOffNodes.PATIENCE.plusSeconds(1))).isPositive();

        assertThat(nodes.review(probes(), Duration.ofSeconds(9))).containsExactly("a");
        assertThat(nodes.cutOffFor("a", Duration.ofSeconds(9))).isZero();
    }

    @Test
    void oneBrokenLinkBlamesNeitherEnd() {
        nodes.review(probes("ab"), Duration.ZERO);
        assertThat(NODES).noneMatch(nodes::isSuspect);
    }

    @Test
    void whenEveryLinkIsBrokenNoNodeIsBetterPlaced() {
        nodes.review(probes("ab", "ac", "bc"), Duration.ZERO);
        assertThat(NODES).noneMatch(nodes::isSuspect);
    }

    /** Each link is broken in one direction only, from its first node to its second. */
    private static Map<String, Map<String, Boolean>> probes(String... broken) {
        return NODES.stream()
                .collect(Collectors.toMap(
                        node -> node,
                        node -> NODES.stream()
                                .filter(peer -> !peer.equals(node))
                                .collect(Collectors.toMap(
                                        peer -> peer, peer -> !List.of(broken).contains(node + peer)))));
    }
}
