package io.cleave.node.core;

import io.cleave.node.cluster.NodeVitals;
import io.cleave.node.config.NodeFolder;
import io.cleave.node.primary.Lag;
import io.cleave.node.primary.Primary;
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

    private Lag lag() {
        return cores.openPrimaries().map(Primary::lag).reduce(Lag.NONE, Lag::orWorse);
    }
}
