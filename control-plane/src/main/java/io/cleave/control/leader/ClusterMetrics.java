package io.cleave.control.leader;

import io.cleave.control.state.ClusterState;
import io.cleave.model.topology.Node;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.springframework.stereotype.Component;

/** Gauges of the state. A control plane that does not lead has no value for them. */
@Component
final class ClusterMetrics {
    ClusterMetrics(Leader leader, MeterRegistry meters) {
        Gauge.builder("cleave.leader", () -> leader.current().isPresent() ? 1 : 0)
                .register(meters);
        Map<String, ToLongFunction<ClusterState>> gauges = Map.of(
                "cleave.topology.version", state -> state.topology().version(),
                "cleave.nodes", state -> state.topology().nodes().size(),
                "cleave.nodes.live",
                        state -> state.topology().nodes().values().stream()
                                .filter(Node::live)
                                .count(),
                "cleave.collections", state -> state.topology().collections().size(),
                "cleave.cores",
                        state -> state.topology().nodes().keySet().stream()
                                .mapToLong(state.load()::cores)
                                .sum(),
                "cleave.operations.unfinished", state -> state.operations().unfinished());
        gauges.forEach((name, measure) -> Gauge.builder(
                        name,
                        () -> leader.current()
                                .map(active -> (double)
                                        measure.applyAsLong(active.published().state()))
                                .orElse(Double.NaN))
                .register(meters));
    }
}
