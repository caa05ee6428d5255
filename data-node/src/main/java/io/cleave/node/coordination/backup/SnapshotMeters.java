package io.cleave.node.coordination.backup;

import io.cleave.node.shard.repository.Snapshot;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.springframework.stereotype.Component;

/** What Prometheus is told of the snapshots that this node takes, and of the parts that it sends. */
@Component
final class SnapshotMeters {
    private final MeterRegistry meters;
    private final AtomicInteger running = new AtomicInteger();
    private final Map<String, AtomicLong> lastSuccess = new ConcurrentHashMap<>();
    private final Timer succeeded;
    private final Timer failed;
    private final Counter sent;
    private final Counter repaired;

    SnapshotMeters(MeterRegistry meters) {
        this.meters = meters;
        Gauge.builder("cleave.snapshots.running", running::get).register(meters);
        succeeded = meters.timer("cleave.snapshots.ended", "state", "success");
        failed = meters.timer("cleave.snapshots.ended", "state", "failed");
        sent = meters.counter("cleave.snapshots.sent.bytes");
        repaired = meters.counter("cleave.snapshots.repaired.parts");
    }

    void begun() {
        running.incrementAndGet();
    }

    void ended(String repository, Snapshot snapshot) {
        running.decrementAndGet();
        (snapshot.failure() == null ? succeeded : failed)
                .record(Duration.ofMillis(snapshot.endMillis() - snapshot.startMillis()));
        if (snapshot.failure() == null) {
            lastSuccess.computeIfAbsent(repository, this::lastSuccessGauge).set(snapshot.endMillis() / 1000);
        }
    }

    private AtomicLong lastSuccessGauge(String repository) {
        AtomicLong seconds = new AtomicLong();
        Gauge.builder("cleave.snapshots.last.success.timestamp.seconds", seconds::get)
                .tag("repository", repository)
                .register(meters);
        return seconds;
    }

    void sent(long bytes) {
        sent.increment((double) bytes);
    }

    void repaired() {
        repaired.increment();
    }
}
