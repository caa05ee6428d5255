package io.cleave.node.cluster.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalTopologyTest {
    @TempDir
    Path dir;

    private TestNode open(String name) throws IOException {
        return TestNode.open(dir, name, "secret");
    }

    private TestNode founded(String name) throws IOException {
        TestNode node = open(name);
        node.join(Topology.founding("cluster"));
        return node;
    }

    private Path file() {
        return dir.resolve("a/topology");
    }

    @Test
    void aChangeThatACrashCutShortAtAnyByteIsDropped() throws IOException {
        Topology before;
        long wholeBytes;
        try (TestNode node = founded("a")) {
            node.take(TestNode.change(node.topology(), node.listing()));
            before = node.topology();
            wholeBytes = Files.size(file());
            node.advance(1);
        }
        byte[] stored = Files.readAllBytes(file());
        for (int length = (int) wholeBytes; length < stored.length; length++) {
            Files.write(file(), Arrays.copyOf(stored, length));
            assertThat(new TopologyFile(file()).load().topology()).isEqualTo(before);
        }
        Topology after;
        try (TestNode node = open("a")) {
            node.advance(2);
            after = node.topology();
        }
        assertThat(new TopologyFile(file()).load().topology()).isEqualTo(after);
    }

    @Test
    void damageBeforeTheLastChangeStopsTheNode() throws IOException {
        long damagedAt;
        try (TestNode node = founded("a")) {
            damagedAt = Files.size(file()) + 20;
            node.advance(2);
        }
        byte[] stored = Files.readAllBytes(file());
        stored[(int) damagedAt] ^= 1;
        Files.write(file(), stored);

        assertThatThrownBy(() -> open("a")).hasMessageContaining("damaged");
    }

    @Test
    void theFileStaysSmallAsLargeChangesPileUp() throws IOException {
        try (TestNode node = founded("a")) {
            for (int step = 0; step < 60; step++) {
                Topology parent = node.topology();
                Map<String, Map<String, Object>> entry = Map.of("key", Map.of("value", step + "x".repeat(100_000)));
                node.take(new TopologyChange(
                        parent.version() + 1,
                        parent.hash(),
                        "hash" + step,
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of(),
                        entry,
                        List.of()));
            }
            assertThat(Files.size(file())).isLessThan(2_000_000);
            assertThat(new TopologyFile(file()).load().topology()).isEqualTo(node.topology());
        }
    }

    @Test
    void refusesWhatDoesNotDescendFromItsOwnTopology() throws IOException {
        try (TestNode node = founded("a");
                TestNode fork = founded("b")) {
            node.advance(1);
            fork.advance(1);
            Topology own = node.topology();
            TopologyChange foreign = TestNode.change(fork.topology());
            fork.take(foreign);

            assertThatThrownBy(() -> node.take(foreign)).hasMessageContaining("does not descend");
            assertThatThrownBy(() -> node.join(Topology.founding("other"))).hasMessageContaining("does not descend");
            assertThatThrownBy(() -> fork.topologies().since(Watch.of(own))).hasMessageContaining("cannot show");
            assertThat(node.topology()).isEqualTo(own);
        }
    }

    @Test
    void aRestartedPeerStillVouchesForItsAncestors() throws IOException {
        try (TestNode peer = founded("b")) {
            peer.advance(40);
        }
        try (TestNode node = founded("a");
                TestNode peer = open("b")) {
            Watch asked = Watch.of(node.topology());
            node.topologies().accept(asked, peer.topologies().since(asked));

            assertThat(node.topology()).isEqualTo(peer.topology());
            assertThat(node.topology().version()).isEqualTo(41);
        }
    }

    @Test
    void anEmptyFolderDoesNotTakeTheCoresOfItsNamesake() throws IOException {
        Topology founding = Topology.founding("cluster");
        Node namesake = new Node("a", "another folder", "127.0.0.1", 1, 2, "a", Map.of(), true);
        try (TestNode node = open("a")) {
            assertThatThrownBy(() -> node.join(founding.apply(TestNode.change(founding, namesake))))
                    .hasMessageContaining("another folder");
            assertThat(node.topology()).isEqualTo(Topology.NONE);
        }
    }
}
