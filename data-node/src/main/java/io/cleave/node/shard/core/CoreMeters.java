package io.cleave.node.shard.core;

import io.cleave.node.cluster.config.NodeFolder;
import io.cleave.node.cluster.topology.NodeVitals;
import io.cleave.node.shard.primary.Primary;
import io.cleave.node.shard.primary.ReplicaLag;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.File;
import org.springframework.stereotype.Component;

/** Gauges of the node's cores and their disk. They are read when a monitor asks, and cost nothing in between. */
@Component
final class CoreMeters {

    private final Cores cores;

    CoreMeters(Cores cores, NodeFolder folder, NodeVitals vitals, MeterRegistry meters) {
        Gauge.builder("cleave.memory.segments.bytes", vitals.segmentBytes()::get)
                .register(meters);

        this.cores = cores;
        File disk = folder.path().toFile();
        Gauge.builder("cleave.disk.free.bytes", disk::getUsableSpace).register(meters);
        Gauge.builder("cleave.disk.size.bytes", disk::getTotalSpace).register(meters);
        Gauge.builder("cleave.replication.lag.bytes", () -> lag().logBytes()).register(meters);
        Gauge.builder("cleave.replication.lag.seconds", () -> (double) lag().searchNanos() / 1e9)
                .register(meters);
    }

    private ReplicaLag lag() {
        return cores.openPrimaries().map(Primary::lag).reduce(ReplicaLag.NONE, ReplicaLag::orWorse);
    }
}
