package io.cleave.node.shard.primary;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.error.CleaveException;
import io.cleave.node.shard.replication.ToReplica;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.shard.shipping.Pins;
import io.cleave.node.storage.folder.SegmentFile;
import io.cleave.node.storage.index.MergeSetup;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.lucene.index.SegmentCommitInfo;
import org.jspecify.annotations.Nullable;

/** Ships each merged segment to the replicas before a checkpoint has it, so that merges never delay a refresh. */
final class MergeShipper implements MergeSetup.Listener {
    /** Smaller segments travel with their checkpoint. */
    private static final long SMALLEST_BYTES = 2 << 20;

    private record Parts(ReplicationSource replicationSource, Replicas replicas, Checkpoints checkpoints) {}

    private final RoleContext roleContext;
    /** Absent while the log is replayed, when there is nobody to tell. */
    private volatile @Nullable Parts parts;

    MergeShipper(RoleContext roleContext) {
        this.roleContext = roleContext;
    }

    void start(ReplicationSource replicationSource, Replicas replicas, Checkpoints checkpoints) {
        parts = new Parts(replicationSource, replicas, checkpoints);
    }

    @Override
    public void beforeUse(SegmentCommitInfo merged) throws IOException {
        Parts started = parts;
        if (started == null || merged.sizeInBytes() < SMALLEST_BYTES) {
            return;
        }
        List<SegmentFile> files = SegmentFile.of(merged, merged.info.dir, Map.of());
        // Lucene keeps the files until this returns.
        try (Pins.Pin pin = roleContext.node().pins().pin(started.replicationSource.folder(), files, () -> {})) {
            var prefetch = new ToReplica.Prefetch(started.replicationSource.from(), pin.id(), files);
            CompletableFuture<?> shipped = CompletableFuture.allOf(started.replicas.links().stream()
                    .filter(ReplicaLink::isWorking)
                    .map(link -> roleContext
                            .node()
                            .transport()
                            .send(link.node(), ToReplica.PREFETCH, prefetch, ReplicaLink.TRANSFER_TIMEOUT))
                    .toArray(CompletableFuture<?>[]::new));
            var _ = shipped.whenComplete((_, _) -> roleContext.changed());
            // A replica that fails here gets the segment with the checkpoint instead.
            roleContext.await(shipped::isDone, Deadline.NEVER);
        } catch (CleaveException _) {
            // The role has ended, and the writer is about to drop this merge.
        }
    }

    @Override
    public void merged(long bytesRead, Duration took) {
        roleContext.node().meters().timer("cleave.merges").record(took);
        roleContext.node().meters().counter("cleave.merges.bytes").increment((double) bytesRead);
        Parts started = parts;
        if (started != null) {
            started.checkpoints.schedule();
        }
    }

    @Override
    public void failed(Throwable failure) {
        var _ = roleContext.fail(failure);
    }
}
