package io.cleave.control.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.cleave.control.Fixtures;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.Vitals;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MembershipTest {
    private static final CoreId CORE = new CoreId("books", 0);

    private final AtomicLong nanos = new AtomicLong();
    private final RunningClock clock = new RunningClock(nanos::get);
    private final Membership membership = new Membership(clock, () -> {});
    private final Node node = Fixtures.node("a", "zone");
    private Topology topology = Fixtures.draft(List.of(node), List.of()).topology();

    private void run(Duration time) {
        for (long tenth = 0; tenth < time.toMillis() / 100; tenth++) {
            nanos.addAndGet(100_000_000);
            clock.elapsed();
        }
    }

    private boolean report(Node sender, String boot, long sequence, boolean complete, CoreReport.Phase... phases) {
        List<CoreReport> cores = Stream.of(phases)
                .map(phase -> new CoreReport(CORE, phase, 1, CoreReport.Size.EMPTY, null, null))
                .toList();
        return membership
                .accept(
                        new Report(
                                sender,
                                ControlProtocol.Stage.RUNNING,
                                Watch.of(topology),
                                boot,
                                sequence,
                                complete,
                                cores,
                                List.of(),
                                1,
                                1,
                                new Vitals(1 << 30, 0, Map.of())),
                        topology)
                .wantsComplete();
    }

    @Test
    void aSilentNodeIsGivenUp() {
        report(node, "boot", 1, true);
        run(Duration.ofMillis(4900));
        assertThat(membership.corrections(topology)).isEmpty();

        run(Duration.ofMillis(200));
        assertThat(membership.corrections(topology)).containsExactly(node.withLive(false));
    }

    @Test
    void itsOwnPauseIsNoOnesSilence() {
        report(node, "boot", 1, true);
        nanos.addAndGet(Duration.ofMinutes(10).toNanos());

        assertThat(membership.corrections(topology)).isEmpty();
    }

    @Test
    void aNodeThatWasNeverHeardGetsAGrace() {
        run(Duration.ofSeconds(19));
        assertThat(membership.corrections(topology)).isEmpty();
        assertThat(membership.suspects()).isEmpty();

        run(Duration.ofSeconds(2));
        assertThat(membership.corrections(topology)).containsExactly(node.withLive(false));
    }

    @Test
    void aClosedPortEndsASuspectEarlyAndAnOpenOneDoesNot() throws IOException {
        try (var _ = PortWatcher.start(membership)) {
            Node listening;
            try (ServerSocket port = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
                listening = new Node(
                        "a",
                        node.folderId(),
                        port.getInetAddress().getHostAddress(),
                        1,
                        port.getLocalPort(),
                        "zone",
                        Map.of(),
                        true);
                topology = Fixtures.draft(List.of(listening), List.of()).topology();
                report(listening, "boot", 1, true);
                run(Duration.ofMillis(1200));
                port.setSoTimeout(60_000);
                port.accept().close();
                port.accept().close();
                assertThat(membership.corrections(topology)).isEmpty();
            }
            await().untilAsserted(() ->
                    assertThat(membership.corrections(topology)).containsExactly(listening.withLive(false)));
        }
    }

    @Test
    void aLateReportChangesNothing() {
        report(node, "boot", 2, true, CoreReport.Phase.SERVING);
        report(node, "boot", 1, true, CoreReport.Phase.STARTING);

        assertThat(membership.report("a", CORE).phase()).isEqualTo(CoreReport.Phase.SERVING);
    }

    @Test
    void aNewBootDropsTheOldReportsForGood() {
        assertThat(report(node, "first", 7, true, CoreReport.Phase.SERVING)).isFalse();
        membership.takeReportedCollectionIds();

        assertThat(report(node, "second", 1, false)).isTrue();
        report(node, "first", 8, true, CoreReport.Phase.SERVING);

        assertThat(membership.report("a", CORE)).isNull();
        assertThat(membership.takeReportedCollectionIds()).containsExactly("books");
    }

    @Test
    void anotherFolderTakesANameOnlyFromADeadNode() {
        Node namesake = new Node("a", "another-folder", "127.0.0.1", 3, 4, "zone", Map.of(), true);
        assertThatThrownBy(() -> report(namesake, "boot", 1, true)).hasMessageContaining("belongs to a live node");

        topology = Fixtures.draft(List.of(node.withLive(false)), List.of()).topology();
        report(namesake, "boot", 1, true);
        assertThat(membership.corrections(topology)).containsExactly(namesake);
    }
}
