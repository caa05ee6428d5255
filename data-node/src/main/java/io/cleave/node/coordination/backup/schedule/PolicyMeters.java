package io.cleave.node.coordination.backup.schedule;

import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import org.springframework.stereotype.Component;

/** How far behind each policy is. Every node tells the same, so an alert does not depend on the one that takes the snapshots. */
@Component
final class PolicyMeters {
    private static final int MOST_MISSED = 100;

    private final Topologies topologies;
    private final MultiGauge ages;
    private final MultiGauge missed;
    private Set<String> known = Set.of();

    PolicyMeters(Topologies topologies, MeterRegistry meters) {
        this.topologies = topologies;
        ages = MultiGauge.builder("cleave.snapshots.policy.age.seconds").register(meters);
        missed = MultiGauge.builder("cleave.snapshots.policy.missed.runs").register(meters);
        topologies.onChange(this::review);
    }

    private synchronized void review(Topology topology) {
        Set<String> ids = SnapshotPolicy.ENTRIES.all(topology).keySet();
        if (!ids.equals(known)) {
            known = ids;
            ages.register(
                    rows((_, since) -> Duration.between(since, Instant.now()).toSeconds()));
            missed.register(rows((policy, since) -> policy.schedule()
                    .between(since, Instant.now())
                    .limit(MOST_MISSED)
                    .count()));
        }
    }

    /** A measure takes a policy and the start of its last good snapshot or, without one, the time that it was stored. */
    private List<MultiGauge.Row<?>> rows(BiFunction<SnapshotPolicy, Instant, Number> measure) {
        return known.stream()
                .<MultiGauge.Row<?>>map(id -> MultiGauge.Row.of(Tags.of("policy", id), () -> {
                    Topology topology = topologies.current();
                    SnapshotPolicy policy = SnapshotPolicy.ENTRIES.named(topology, id);
                    PolicyHistory.Run last = PolicyHistory.of(topology, id).lastSuccess();
                    return policy == null
                            ? 0
                            : measure.apply(
                                    policy,
                                    last == null ? policy.modified() : Instant.ofEpochMilli(last.startMillis()));
                }))
                .toList();
    }
}
