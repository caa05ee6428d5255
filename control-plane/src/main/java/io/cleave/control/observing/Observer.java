package io.cleave.control.observing;

import static java.util.Objects.requireNonNull;

import io.cleave.control.leader.ActiveLeader;
import io.cleave.control.leader.Leader;
import io.cleave.control.operation.Operation;
import io.cleave.control.operation.Operations;
import io.cleave.control.operation.State;
import io.cleave.control.state.ClusterState;
import io.cleave.model.control.Activity;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Looks at the published state once a second, on a thread of its own, so that measuring never delays a decision. */
@Component
final class Observer implements SmartLifecycle {
    private static final Logger log = LoggerFactory.getLogger(Observer.class);

    private final Leader leader;
    private final Trends trends;
    private final Counter failovers;
    private final Map<State, Timer> ended = new EnumMap<>(State.class);
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("observer").daemon().factory());
    private volatile boolean running;
    private @Nullable ClusterState seen;
    private long looks;

    Observer(Leader leader, Trends trends, MeterRegistry meters) {
        this.leader = leader;
        this.trends = trends;
        failovers = meters.counter("cleave.failovers");
        Stream.of(State.values())
                .filter(State::hasEnded)
                .forEach(state -> ended.put(state, meters.timer("cleave.operations.ended", "state", state.label())));
        Map<String, ToDoubleFunction<Health>> gauges = Map.of(
                "cleave.cores.missing",
                health -> health.wanted() - health.active(),
                "cleave.shards.unavailable",
                Health::unassignedPrimaries);
        gauges.forEach((name, measure) -> Gauge.builder(
                        name,
                        () -> leader.current()
                                .map(activeLeader -> activeLeader.published().topology())
                                .map(topology -> measure.applyAsDouble(Health.of(topology, topology.published())))
                                .orElse(Double.NaN))
                .register(meters));
    }

    private void look() {
        try {
            ActiveLeader activeLeader = leader.current().orElse(null);
            ClusterState state =
                    activeLeader == null ? null : activeLeader.published().state();
            if (state != null && seen != null) {
                countFailovers(seen.topology(), state.topology());
                timeOperations(seen.operations(), state.operations());
            }
            seen = state;
            if (activeLeader != null && looks++ % Activity.INTERVAL.toSeconds() == 0) {
                trends.sample(fullestDisk(activeLeader));
            }
        } catch (RuntimeException fault) {
            log.error("measuring the cluster failed", fault);
        }
    }

    /** A primary that hands over is live and stays in sync. One that was failed over is not both. */
    private void countFailovers(Topology before, Topology after) {
        if (before.version() == after.version()) {
            return;
        }
        for (DocumentCollection collection : after.collections().values()) {
            collection.shards().forEach(shard -> {
                Shard was = before.shard(collection.coreOf(shard));
                if (was != null
                        && !was.primary().equals(shard.primary())
                        && shard.copies().contains(was.primary())
                        && !(after.isLive(was.primary()) && shard.inSync().contains(was.primary()))) {
                    failovers.increment();
                }
            });
        }
    }

    private void timeOperations(Operations before, Operations after) {
        after.newestFirst().forEach(operation -> {
            Operation was = before.find(operation.id());
            if (operation.ended() != null && (was == null || was.ended() == null)) {
                requireNonNull(ended.get(after.state(operation.id())))
                        .record(Duration.between(operation.submitted(), operation.ended()));
            }
        });
    }

    private static double fullestDisk(ActiveLeader activeLeader) {
        Topology topology = activeLeader.published().topology();
        return topology.nodes().keySet().stream()
                .filter(topology::isLive)
                .flatMap(node -> Stream.ofNullable(activeLeader.membership().disk(node)))
                .mapToDouble(disk -> 100 - 100.0 * disk.freeBytes() / Math.max(1, disk.totalBytes()))
                .max()
                .orElse(Double.NaN);
    }

    @Override
    public void start() {
        running = true;
        var _ = thread.scheduleAtFixedRate(this::look, 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public void stop() {
        running = false;
        thread.shutdown();
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}
