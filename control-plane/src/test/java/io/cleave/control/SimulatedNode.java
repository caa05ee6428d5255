package io.cleave.control;

import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.control.Vitals;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** A data node without data: it says at once that it has done whatever the topology asks. */
public final class SimulatedNode {
    public final Node node;
    /** While set, it finishes nothing new: no target catches up, and no copy is admitted. */
    public volatile boolean stalled;

    public volatile long coreBytes = 1000;
    public volatile long freeBytes = 500L << 30;

    private final String bootId = UUID.randomUUID().toString();
    private final AtomicLong sequence = new AtomicLong();

    public SimulatedNode(Node node) {
        this.node = node;
    }

    public Report report(Topology topology) {
        List<CoreReport> cores = topology.collections().values().stream()
                .flatMap(collection -> collection
                        .shards()
                        .filter(shard -> shard.copies().contains(node.name()))
                        .map(shard -> core(collection.coreOf(shard), shard, topology)))
                .toList();
        return new Report(
                node,
                ControlProtocol.Stage.RUNNING,
                Watch.of(topology),
                bootId,
                sequence.incrementAndGet(),
                true,
                cores,
                List.of(),
                freeBytes,
                1000L << 30,
                new Vitals(1 << 30, 0, Map.of()));
    }

    private CoreReport core(CoreId core, Shard shard, Topology topology) {
        CoreReport.Size size = new CoreReport.Size(10, 0, coreBytes, 0, false);
        if (!shard.primary().equals(node.name())) {
            return new CoreReport(core, Phase.REPLICATING, shard.term(), size, null, null);
        }
        Phase phase = switch (shard.state()) {
            case CREATING, BUILDING -> stalled ? Phase.FOLLOWING : Phase.CAUGHT_UP;
            case ACTIVE -> Phase.SERVING;
            case RETIRED -> Phase.SEALED;
        };
        Set<String> live = shard.copies().stream().filter(topology::isLive).collect(Collectors.toSet());
        boolean proposes = !stalled && live.contains(node.name()) && !live.equals(shard.inSync());
        return new CoreReport(
                core,
                phase,
                shard.term(),
                size,
                proposes ? new CoreReport.Proposal(shard.revision(), live) : null,
                null);
    }
}
