package io.cleave.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Update;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import tools.jackson.databind.json.JsonMapper;

/** Simulated nodes that watch a real control plane and report to it, over its protocol. */
public final class LiveNodes implements AutoCloseable {
    private final List<SimulatedNode> nodes;
    private final ScheduledExecutorService timer =
            Executors.newScheduledThreadPool(2, Thread.ofVirtual().factory());
    private volatile ControlPlane controlPlane;
    private volatile Topology topology = Topology.NONE;

    public LiveNodes(ControlPlane controlPlane, int count) {
        this.controlPlane = controlPlane;
        // Each claims the control plane's own port, so that it is never taken for a killed process.
        int port = controlPlane.request("/").build().uri().getPort();
        nodes = IntStream.range(0, count)
                .mapToObj(index -> new SimulatedNode(new Node(
                        "n" + index, "folder" + index, "127.0.0.1", index + 1, port, "z" + index, Map.of(), true)))
                .toList();
        for (Runnable task : List.<Runnable>of(this::watch, this::report)) {
            var _ = timer.scheduleWithFixedDelay(() -> attempt(task), 0, 25, TimeUnit.MILLISECONDS);
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> topology.nodes().size() == count);
    }

    public void connectTo(ControlPlane next) {
        controlPlane = next;
    }

    public void stall(boolean stalled) {
        nodes.forEach(node -> node.stalled = stalled);
    }

    /** As the nodes have it, built from the changes that they were sent. */
    public Topology topology() {
        return topology;
    }

    public void create(String name, int shards, int replicas) {
        ControlPlane.Reply reply = controlPlane.edit(
                new Edit.CreateCollection(name, name, shards, Fixtures.definition(replicas, Map.of())));
        assertThat(reply.status()).as(reply.text()).isEqualTo(200);
        await().atMost(Duration.ofMinutes(1))
                .until(() -> controlPlane
                                .admin("action=CLUSTERSTATUS&collection="
                                        + URLEncoder.encode(name, StandardCharsets.UTF_8))
                                .json()
                                .findValuesAsString("phase")
                                .stream()
                                .filter("serving"::equals)
                                .count()
                        == shards);
    }

    private static void attempt(Runnable call) {
        try {
            call.run();
        } catch (CompletionException | IllegalStateException away) {
            // The control plane is restarting, and a node tries again.
        }
    }

    private void watch() {
        ControlPlane.Reply reply = controlPlane.asNode(ControlProtocol.WATCH_PATH, Watch.of(topology));
        if (reply.status() == 200) {
            Update update = JsonMapper.shared().readValue(reply.text(), Update.class);
            topology = Objects.requireNonNullElse(update.snapshot(), topology);
            update.changes().forEach(change -> topology = topology.apply(change));
        }
    }

    private void report() {
        nodes.forEach(node -> controlPlane.asNode(ControlProtocol.REPORT_PATH, node.report(topology)));
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
