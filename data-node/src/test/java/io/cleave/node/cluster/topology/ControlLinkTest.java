package io.cleave.node.cluster.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Failure;
import io.cleave.model.control.ControlProtocol.Receipt;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.config.NodeProperties;
import io.cleave.node.cluster.config.ServerProperties;
import io.cleave.node.cluster.config.Tls;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.json.JsonMapper;

/** The link, against one address where nothing listens and a second that takes reports unless it stands by. */
class ControlLinkTest {
    @TempDir
    Path dir;

    private final List<Report> heard = new CopyOnWriteArrayList<>();
    private final AtomicBoolean standingBy = new AtomicBoolean();
    private final AtomicInteger refusedReports = new AtomicInteger();
    private final List<String> triedEdits = new CopyOnWriteArrayList<>();
    private final AtomicBoolean takesEdits = new AtomicBoolean();
    private HttpServer controlPlane;
    private TestNode node;
    private ControlLink link;

    @BeforeEach
    void start() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        controlPlane = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
        controlPlane.createContext("/", exchange -> {
            byte[] request = exchange.getRequestBody().readAllBytes();
            boolean isReport = exchange.getRequestURI().getPath().equals(ControlProtocol.REPORT_PATH);
            boolean taken = isReport && !standingBy.get();
            boolean isEdit = exchange.getRequestURI().getPath().equals(ControlProtocol.EDIT_PATH);
            boolean committed = isEdit && takesEdits.get();
            if (isEdit) {
                triedEdits.add(new String(request, StandardCharsets.UTF_8));
            } else if (taken) {
                heard.add(JsonMapper.shared().readValue(request, Report.class));
            } else if (isReport) {
                refusedReports.incrementAndGet();
            }
            byte[] answer = JsonMapper.shared()
                    .writeValueAsBytes(
                            taken
                                    ? new Receipt(false, false)
                                    : committed
                                            ? new ControlProtocol.Committed(
                                                    node.topology().version())
                                            : new Failure(ErrorCode.CONTROL_PLANE_UNAVAILABLE, "standing by"));
            exchange.sendResponseHeaders(taken || committed ? 200 : 503, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        controlPlane.start();
        node = TestNode.open(dir, "a", "secret");
        node.join(Topology.founding("cluster"));
        NodeProperties own = node.properties();
        List<URI> addresses = List.of(
                own.controlPlanes().getFirst(),
                URI.create("http://127.0.0.1:" + controlPlane.getAddress().getPort()));
        link = new ControlLink(
                node.topologies(),
                new NodeProperties(own.dir(), own.password(), own.clusterSecret(), own.node(), addresses),
                new ServerProperties(loopback, 0),
                node.folder(),
                Tls.NONE,
                new NodeVitals(),
                new SimpleMeterRegistry());
    }

    @AfterEach
    void stop() throws IOException {
        link.stop();
        controlPlane.stop(0);
        node.close();
    }

    private static CoreReport report(int shard, CoreReport.Phase phase) {
        return new CoreReport(new CoreId("books", shard), phase, 1, CoreReport.Size.EMPTY, null, null);
    }

    @Test
    void reportsEverythingFirstAndThenOnlyWhatChanged() {
        link.report(report(0, CoreReport.Phase.SERVING));
        link.report(report(1, CoreReport.Phase.STARTING));
        link.start();
        await().until(() -> !heard.isEmpty());
        link.report(report(0, CoreReport.Phase.SERVING));
        link.report(report(1, CoreReport.Phase.SERVING));

        assertThat(heard.getFirst().complete()).isTrue();
        assertThat(heard.getFirst().cores()).hasSize(2);
        await().untilAsserted(() -> assertThat(heard.stream().skip(1).flatMap(each -> each.cores().stream()))
                .containsExactly(report(1, CoreReport.Phase.SERVING)));
    }

    @Test
    void aChangeThatDidNotArriveIsSentAgain() {
        link.start();
        await().until(() -> !heard.isEmpty());
        standingBy.set(true);
        link.report(report(0, CoreReport.Phase.SEALED));
        await().until(() -> refusedReports.get() >= 2);
        standingBy.set(false);

        await().until(() -> heard.stream().anyMatch(each -> each.cores().contains(report(0, CoreReport.Phase.SEALED))));
    }

    @Test
    void everyTryOfAnEditIsTheSameRequest() {
        link.start();
        var edit = CompletableFuture.supplyAsync(() -> link.edit(List.of(new Edit.RemoveEntry("key")), Deadline.NEVER));
        await().until(() -> triedEdits.size() >= 2);
        takesEdits.set(true);

        assertThat(edit.join()).isEqualTo(node.topology());
        assertThat(Set.copyOf(triedEdits)).hasSize(1);
    }

    @Test
    void aNodeThatItsStoredTopologyListsIsReadyWithoutAControlPlane() throws IOException {
        node.take(TestNode.change(node.topology(), node.listing()));
        standingBy.set(true);
        assertThat(link.hasJoined()).isFalse();
        link.start();

        await().until(link::hasJoined);
        assertThatThrownBy(() -> link.edit(List.of(new Edit.RemoveEntry("key")), Deadline.now()))
                .isInstanceOfSatisfying(
                        CleaveException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.CONTROL_PLANE_UNAVAILABLE))
                .hasMessageContaining("standing by");
    }
}
