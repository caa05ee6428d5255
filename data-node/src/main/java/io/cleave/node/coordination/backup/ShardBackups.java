package io.cleave.node.coordination.backup;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.hash.HashRange;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.RateLimit;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.cluster.topology.Throttle;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.JsonCodec;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.shard.core.Cores;
import io.cleave.node.shard.repository.Contents;
import io.cleave.node.shard.repository.Contents.SavedCollection;
import io.cleave.node.shard.repository.Contents.SavedShard;
import io.cleave.node.shard.repository.Repositories;
import io.cleave.node.shard.repository.Repository;
import io.cleave.node.shard.repository.SavedFiles;
import io.cleave.node.storage.folder.SegmentFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.NIOFSDirectory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Has each shard saved by its primary, straight into the repository. */
@Component
public final class ShardBackups {
    /** The definition travels too, so that a repository that is redefined meanwhile does not split a snapshot. */
    record Save(String repository, Map<String, Object> definition, String snapshotId, CoreId core, HashRange range) {}

    record Probe(String repository, Map<String, Object> definition, String blob) {}

    private static final Action<Save, SavedShard> SAVE =
            new Action<>("backup/save", JsonCodec.of(Save.class), JsonCodec.of(SavedShard.class));
    private static final Action<Probe, Boolean> PROBE =
            new Action<>("backup/probe", JsonCodec.of(Probe.class), Codec.BOOLEAN);

    /** A node that dies ends the call at once, so this bounds only a transfer that crawls. */
    private static final Duration SAVING_TIME = Duration.ofHours(24);

    private static final Duration PROBING_TIME = Duration.ofMinutes(1);
    private static final int LONG_ATTEMPTS = 3;
    /** Each holds a part, and the repository's version of it, in memory. */
    private static final int FILES_AT_ONCE = 2;

    private static final Logger LOG = LoggerFactory.getLogger(ShardBackups.class);

    private final Topologies topologies;
    private final Transport transport;
    private final Cores cores;
    private final Repositories repositories;
    private final AbortedSnapshots aborted;
    private final SnapshotMeters meters;
    private final Throttle throttle;
    private final Semaphore turns = new Semaphore(FILES_AT_ONCE, true);

    ShardBackups(
            Topologies topologies,
            Transport transport,
            Cores cores,
            Repositories repositories,
            AbortedSnapshots aborted,
            SnapshotMeters meters) {
        this.topologies = topologies;
        this.transport = transport;
        this.cores = cores;
        this.repositories = repositories;
        this.aborted = aborted;
        this.meters = meters;
        this.throttle = new Throttle(topologies, RateLimit.COPYING);
        transport.serve(SAVE, (save, _) -> saveHere(save));
        transport.serve(
                PROBE,
                (probe, _) ->
                        repositories.open(probe.repository, probe.definition).holdsProbe(probe.blob));
    }

    /**
     * A failover or a cut-over makes it start again on the new layout, which sends only the files that are still lacking.
     *
     * @param collection as it was when the snapshot began, so that the aliases and settings of all collections agree
     */
    SavedCollection save(Repository repository, String snapshotId, DocumentCollection collection) {
        for (int attempt = 1; ; attempt++) {
            Deadline deadline = Deadline.after(Rerouting.PATIENCE);
            try {
                List<SavedShard> shards = Rerouting.attempt(
                        topologies,
                        deadline,
                        topology -> saveShards(repository, snapshotId, topology.collection(collection.id())));
                // Read last, so that the mapping has every field that the files have.
                DocumentCollection now = topologies.current().collection(collection.id());
                if (now.generations().current() != collection.generations().current()) {
                    throw new CleaveException(
                            ErrorCode.SNAPSHOT,
                            "[%s] was remapped while this node was out of touch".formatted(collection.name()));
                }
                return new SavedCollection(collection.definition().withSchemaOf(now.definition()), shards);
            } catch (CleaveException failure) {
                // The transfer itself may have used up the patience.
                if (!failure.code().callsForRerouting() || attempt == LONG_ATTEMPTS) {
                    throw failure;
                }
            }
        }
    }

    private List<SavedShard> saveShards(Repository repository, String snapshotId, DocumentCollection collection) {
        aborted.check(snapshotId);
        return Futures.inParallel(
                collection.owners(),
                shard -> transport.call(
                        shard.primary(),
                        SAVE,
                        new Save(
                                repository.name(),
                                repository.definition(),
                                snapshotId,
                                collection.coreOf(shard),
                                shard.range()),
                        SAVING_TIME));
    }

    private SavedShard saveHere(Save save) {
        SavedFiles files = repositories.open(save.repository, save.definition).files();
        return cores.primary(save.core).export((folder, manifest, highestSeqNo) -> {
            List<Contents.SavedFile> saved = new ArrayList<>();
            try (Directory directory = new NIOFSDirectory(folder)) {
                for (SegmentFile file : manifest.files()) {
                    turns.acquireUninterruptibly();
                    try {
                        aborted.check(save.snapshotId);
                        saved.add(files.save(directory, file, new Paced(save)));
                    } finally {
                        turns.release();
                    }
                }
            }
            return SavedShard.of(save.range, highestSeqNo, manifest, saved);
        });
    }

    /** Holds a transfer to the cluster's rate, and ends it when its snapshot is aborted. */
    private final class Paced implements SavedFiles.Transfer {
        private final Save save;

        Paced(Save save) {
            this.save = save;
        }

        @Override
        public void pause(long bytes) {
            long left = bytes;
            do {
                aborted.check(save.snapshotId);
                // A tenth of a second's worth at a time, since at a low rate one part takes minutes.
                long rate = RateLimit.COPYING.in(topologies.current());
                long slice = rate == 0 ? left : Math.min(left, rate / 10);
                if (slice > 0) {
                    throttle.pause(slice);
                }
                left -= slice;
            } while (left > 0);
        }

        @Override
        public void sent(long bytes) {
            meters.sent(bytes);
        }

        @Override
        public void repaired(String blob) {
            LOG.warn("[{}] had a damaged {}, which is now replaced", save.repository, blob);
            meters.repaired();
        }
    }

    /** The live data nodes, once each has read a blob that this node wrote. */
    public List<String> verify(Repository repository) {
        List<String> nodes = topologies.current().nodes().values().stream()
                .filter(node -> node.live() && node.holdsData())
                .map(Node::name)
                .toList();
        repository.withProbe(blob -> Futures.inParallel(nodes, node -> {
            if (!transport.call(
                    node, PROBE, new Probe(repository.name(), repository.definition(), blob), PROBING_TIME)) {
                throw new CleaveException(
                        ErrorCode.REPOSITORY,
                        "[%s] %s does not see what %s has written there, so the location is not shared"
                                .formatted(repository.name(), node, topologies.localNode()));
            }
            return node;
        }));
        return nodes;
    }
}
