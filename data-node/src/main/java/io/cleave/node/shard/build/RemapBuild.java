package io.cleave.node.shard.build;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.files.Volume;
import io.cleave.node.shard.role.NodeServices;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.shard.shipping.FileFetcher;
import io.cleave.node.storage.index.MergeSetup;
import io.cleave.node.storage.index.Misfits;
import io.cleave.node.storage.index.RemappedIndex;
import io.cleave.node.storage.index.Remapper;
import io.cleave.node.storage.index.SegmentDocuments;
import io.cleave.node.storage.index.SettlingPolicy;
import io.cleave.node.storage.ledger.Change;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.store.Directory;

/** A remap's part of a build: it indexes the sources' documents again, where a reshard links their segments. */
final class RemapBuild {
    /** The documents of a segment are reported in runs of about this size. A run goes on past a misfit, to name a few more. */
    private static final long RUN_BYTES = 4 << 20;

    private static final long SHORTEST_PACED_BYTES = 64 << 10;
    private static final Duration PAUSE = Duration.ofMillis(250);

    /** A failed merge closes the writer, and so fails the build. */
    private static final MergeSetup.Listener UNWATCHED = new MergeSetup.Listener() {
        @Override
        public void beforeUse(SegmentCommitInfo merged) {}

        @Override
        public void merged(long bytesRead, Duration took) {}

        @Override
        public void failed(Throwable failure) {}
    };

    private final RoleContext roleContext;
    private final Remapper remapper;
    private final FileFetcher.Fetch fetch;
    private final Misfits misfits = new Misfits();
    private final AtomicLong indexed = new AtomicLong();
    private volatile boolean failed;

    RemapBuild(RoleContext roleContext, Remapper remapper, FileFetcher.Fetch fetch) {
        this.roleContext = roleContext;
        this.remapper = remapper;
        this.fetch = fetch;
    }

    /** Adds the documents of each part that lie in the shard's range to an empty index, and commits it. */
    void fill(Directory directory, List<Path> parts) throws IOException {
        NodeServices node = roleContext.node();
        SettlingPolicy policy =
                new SettlingPolicy(Map.of(), node.disk(), node.budget().segments(), roleContext.indexing()::mostMerged);
        policy.setResting(true);
        try (RemappedIndex index = new RemappedIndex(
                directory, remapper, node.budget(), new MergeSetup(policy, node.mergeThreads(), UNWATCHED))) {
            for (Path part : parts) {
                try (Directory source = Volume.segmentsIn(part);
                        DirectoryReader reader = DirectoryReader.open(source)) {
                    Futures.inParallel(reader.leaves(), leaf -> copy(leaf.reader(), index));
                }
                misfits.requireNone();
            }
            index.commit();
        }
    }

    private boolean copy(LeafReader segment, RemappedIndex index) {
        try {
            return roleContext.node().budget().onRemappingTurn(() -> {
                // The new segments get checksums of their own, which would vouch for any damage in this one.
                segment.checkIntegrity();
                SegmentDocuments documents =
                        new SegmentDocuments(segment, roleContext.shard().range());
                boolean more = true;
                while (more && !failed && misfits.reasons().isEmpty()) {
                    more = copyRun(documents, index);
                }
                return true;
            });
        } catch (IOException failure) {
            failed = true;
            throw new UncheckedIOException(failure);
        } catch (RuntimeException failure) {
            failed = true;
            throw failure;
        }
    }

    /** Says whether more documents may follow. */
    private boolean copyRun(SegmentDocuments documents, RemappedIndex index) throws IOException {
        long unpaced = 0;
        for (long bytes = 0; bytes < RUN_BYTES && !misfits.areEnough(); ) {
            Change change = documents.next();
            if (change == null) {
                roleContext.owner().reportBuilt(indexed.get());
                return false;
            }
            add(change, index);
            bytes += change.weight();
            unpaced += change.weight();
            if (unpaced >= SHORTEST_PACED_BYTES) {
                fetch.pace(unpaced);
                unpaced = 0;
            }
        }
        roleContext.owner().reportBuilt(indexed.get());
        return true;
    }

    private void add(Change change, RemappedIndex index) throws IOException {
        while (true) {
            try {
                indexed.addAndGet(index.add(change));
                return;
            } catch (CleaveException failure) {
                if (failure.code() != ErrorCode.CONTROL_PLANE_UNAVAILABLE
                        && failure.code() != ErrorCode.CONCURRENT_EDIT) {
                    misfits.note(failure);
                    return;
                }
                // A new field waits for the control plane, which is cheaper than starting again.
                roleContext.await(() -> false, Deadline.after(PAUSE));
                var _ = roleContext.shard();
            }
        }
    }
}
