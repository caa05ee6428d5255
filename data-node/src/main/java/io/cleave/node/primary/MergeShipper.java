package io.cleave.node.primary;

import io.cleave.model.error.CleaveException;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.index.Merging;
import io.cleave.node.replication.ToReplica;
import io.cleave.node.role.Tenure;
import io.cleave.node.shipping.Pins;
import io.cleave.node.store.SegmentFile;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.lucene.index.SegmentCommitInfo;
import org.jspecify.annotations.Nullable;

/** Ships each merged segment to the replicas before a checkpoint has it, so that merges never delay a refresh. */
final class MergeShipper implements Merging.Listener {
    /** Smaller segments travel with their checkpoint. */
    private static final long SMALLEST_BYTES = 2 << 20;

    private record Parts(Shipment shipment, Replicas replicas, Checkpoints checkpoints) {}

    private final Tenure tenure;
    /** Absent while the log is replayed, when there is nobody to tell. */
    private volatile @Nullable Parts parts;

    MergeShipper(Tenure tenure) {
        this.tenure = tenure;
    }

    void start(Shipment shipment, Replicas replicas, Checkpoints checkpoints) {
        parts = new Parts(shipment, replicas, checkpoints);
    }

    @Override
    public void beforeUse(SegmentCommitInfo merged) throws IOException {
        Parts started = parts;
        if (started == null || merged.sizeInBytes() < SMALLEST_BYTES) {
            return;
        }
        List<SegmentFile> files = SegmentFile.of(merged, merged.info.dir, Map.of());
        // Lucene keeps the files until this returns.
        try (Pins.Pin pin = tenure.node().pins().pin(started.shipment.folder(), files, () -> {})) {
            var prefetch = new ToReplica.Prefetch(started.shipment.from(), pin.id(), files);
            CompletableFuture<?> shipped = CompletableFuture.allOf(started.replicas.links().stream()
                    .filter(ReplicaLink::isWorking)
                    .map(link -> tenure.node()
                            .transport()
                            .send(link.node(), ToReplica.PREFETCH, prefetch, ReplicaLink.TRANSFER_TIMEOUT))
                    .toArray(CompletableFuture<?>[]::new));
            var _ = shipped.whenComplete((_, _) -> tenure.changed());
            // A replica that fails here gets the segment with the checkpoint instead.
            tenure.await(shipped::isDone, Deadline.NEVER);
        } catch (CleaveException _) {
            // The tenure has ended, and the writer is about to drop this merge.
        }
    }

    @Override
    public void merged(long bytesRead, Duration took) {
        tenure.node().meters().timer("cleave.merges").record(took);
        tenure.node().meters().counter("cleave.merges.bytes").increment((double) bytesRead);
        Parts started = parts;
        if (started != null) {
            started.checkpoints.schedule();
        }
    }

    @Override
    public void failed(Throwable failure) {
        var _ = tenure.fail(failure);
    }
}
