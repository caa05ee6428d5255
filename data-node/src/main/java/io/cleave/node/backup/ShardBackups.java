package io.cleave.node.backup;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.HashRange;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.RateLimit;
import io.cleave.node.cluster.Rerouting;
import io.cleave.node.cluster.Throttle;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.core.Cores;
import io.cleave.node.repository.Contents;
import io.cleave.node.repository.Contents.SavedCollection;
import io.cleave.node.repository.Contents.SavedShard;
import io.cleave.node.repository.Repositories;
import io.cleave.node.repository.Repository;
import io.cleave.node.repository.SavedFiles;
import io.cleave.node.store.SegmentFile;
import io.cleave.node.transport.Action;
import io.cleave.node.transport.JsonCodec;
import io.cleave.node.transport.Transport;
import io.cleave.node.wire.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.NIOFSDirectory;
import org.springframework.stereotype.Component;

/** Has each shard saved by its primary, straight into the repository. */
@Component
final class ShardBackups {
    /** The definition travels too, so that a repository that is redefined meanwhile does not split a snapshot. */
    record Save(String repository, Map<String, Object> definition, CoreId core, HashRange range) {}

    record Probe(String repository, Map<String, Object> definition, String blob) {}

    private static final Action<Save, SavedShard> SAVE =
            new Action<>("backup/save", JsonCodec.of(Save.class), JsonCodec.of(SavedShard.class));
    private static final Action<Probe, Boolean> PROBE =
            new Action<>("backup/probe", JsonCodec.of(Probe.class), Codec.BOOLEAN);

    /** A node that dies ends the call at once, so this bounds only a transfer that crawls. */
    private static final Duration SAVING_TIME = Duration.ofHours(24);

    private static final Duration PROBING_TIME = Duration.ofMinutes(1);
    private static final int LONG_ATTEMPTS = 3;
    private static final int FILES_AT_ONCE = 2;

    private final Topologies topologies;
    private final Transport transport;
    private final Cores cores;
    private final Repositories repositories;
    private final Throttle throttle;
    private final Semaphore turns = new Semaphore(FILES_AT_ONCE, true);

    ShardBackups(Topologies topologies, Transport transport, Cores cores, Repositories repositories) {
        this.topologies = topologies;
        this.transport = transport;
        this.cores = cores;
        this.repositories = repositories;
        this.throttle = new Throttle(topologies, RateLimit.COPYING);
        transport.serve(SAVE, (save, _) -> saveHere(save));
        transport.serve(
                PROBE,
                (probe, _) ->
                        repositories.open(probe.repository, probe.definition).holdsProbe(probe.blob));
    }

    /** A failover or a cut-over makes it start again on the new layout, which sends only the files that are still lacking. */
    SavedCollection save(Repository repository, String collectionId) {
        for (int attempt = 1; ; attempt++) {
            Deadline deadline = Deadline.after(Rerouting.PATIENCE);
            try {
                List<SavedShard> shards = Rerouting.attempt(
                        topologies, deadline, topology -> save(repository, topology.collection(collectionId)));
                // Read last, so that the mapping has every field that the files have.
                return new SavedCollection(
                        topologies.current().collection(collectionId).definition(), shards);
            } catch (CleaveException failure) {
                // The transfer itself may have used up the patience.
                if (!failure.code().callsForRerouting() || attempt == LONG_ATTEMPTS) {
                    throw failure;
                }
            }
        }
    }

    private List<SavedShard> save(Repository repository, DocumentCollection collection) {
        return Futures.inParallel(
                collection.owners(),
                shard -> transport.call(
                        shard.primary(),
                        SAVE,
                        new Save(repository.name(), repository.definition(), collection.coreOf(shard), shard.range()),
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
                        saved.add(files.save(directory, file, throttle::pause));
                    } finally {
                        turns.release();
                    }
                }
            }
            return SavedShard.of(save.range, highestSeqNo, manifest, saved);
        });
    }

    /** The live data nodes, once each has read a blob that this node wrote. */
    List<String> verify(Repository repository) {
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
