package io.cleave.node.backup;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Topology;
import io.cleave.node.catalog.Catalog;
import io.cleave.node.catalog.Restoration;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.http.BodyObject;
import io.cleave.node.http.Endpoints;
import io.cleave.node.http.Handler;
import io.cleave.node.http.Request;
import io.cleave.node.http.Response;
import io.cleave.node.http.Routes;
import io.cleave.node.names.IndexOptions;
import io.cleave.node.names.IndexResolver;
import io.cleave.node.names.Patterns;
import io.cleave.node.repository.Contents;
import io.cleave.node.repository.Repositories;
import io.cleave.node.repository.Repository;
import io.cleave.node.repository.RepositoryLock;
import io.cleave.node.repository.Snapshot;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Takes, shows and deletes snapshots. The node that is asked for one sees it through. */
@Component
final class SnapshotEndpoints implements Endpoints {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotEndpoints.class);

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Repositories repositories;
    private final ShardBackups shards;

    SnapshotEndpoints(Topologies topologies, IndexResolver resolver, Repositories repositories, ShardBackups shards) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.repositories = repositories;
        this.shards = shards;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(this::take, "PUT,POST /_snapshot/{repository}/{snapshot}")
                .add(this::show, "GET /_snapshot/{repository}/{snapshot}")
                .add(this::delete, "DELETE /_snapshot/{repository}/{snapshot}");
    }

    private Handler.Work take(Request request) {
        String repositoryName = request.variable("repository");
        String name = SnapshotNames.checked("snapshot", request.variable("snapshot"));
        boolean waits = request.flag("wait_for_completion", false);
        Catalog.readLocally(request);
        BodyObject body = new BodyObject("snapshot", request.bodyObject());
        List<String> indices = body.strings("indices");
        IndexOptions options = new IndexOptions(body.flag("ignore_unavailable", false), true, true, true)
                .expanding(body.strings("expand_wildcards"));
        boolean globalState = body.flag("include_global_state", true);
        Map<String, Object> metadata = body.map("metadata");
        body.oneOf("partial", "false");
        body.requireFullyRead();
        return () -> {
            Repository repository = repositories.open(repositoryName);
            Topology topology = topologies.current();
            List<DocumentCollection> collections =
                    resolver.collections(topology, indices.isEmpty() ? null : String.join(",", indices), options);
            Health health = Health.of(topology, collections);
            if (health.status() == Health.Colour.RED) {
                throw new CleaveException(
                        ErrorCode.UNAVAILABLE_SHARDS,
                        Health.reasons(topology, collections).getFirst());
            }
            List<String> names =
                    collections.stream().map(DocumentCollection::name).toList();
            Snapshot begun = new Snapshot(
                    name,
                    UUID.randomUUID().toString(),
                    names,
                    health.primaries(),
                    globalState,
                    metadata,
                    System.currentTimeMillis(),
                    0,
                    null);
            RepositoryLock lock = repository.beginSnapshot(begun);
            CompletableFuture<Snapshot> ended = CompletableFuture.supplyAsync(
                    () -> save(repository, lock, begun, collections), Thread::startVirtualThread);
            return Response.of(
                    waits ? Map.of("snapshot", shown(repository, Futures.await(ended))) : Map.of("accepted", true));
        };
    }

    /** A snapshot that fails is kept, empty and with the reason, since its caller may not be waiting. */
    private Snapshot save(
            Repository repository, RepositoryLock lock, Snapshot begun, List<DocumentCollection> collections) {
        try (lock) {
            try {
                Map<String, Contents.SavedCollection> saved = new TreeMap<>();
                collections.forEach(
                        collection -> saved.put(collection.name(), shards.save(repository, collection.id())));
                Snapshot ended = begun.ended(
                        saved.values().stream()
                                .mapToInt(collection -> collection.shards().size())
                                .sum(),
                        null);
                repository.commit(
                        lock,
                        ended,
                        new Contents(
                                saved, begun.globalState() ? Restoration.globalState(topologies.current()) : Map.of()));
                return ended;
            } catch (CleaveException failure) {
                LOG.warn("The snapshot [{}:{}] has failed: {}", repository.name(), begun.name(), failure.reason());
                repository.commit(
                        lock, begun.ended(begun.shards(), failure.reason()), new Contents(Map.of(), Map.of()));
                throw failure;
            }
        }
    }

    private Handler.Work show(Request request) {
        String repositoryName = request.variable("repository");
        String expression = request.variable("snapshot");
        boolean lenient = request.flag("ignore_unavailable", false);
        Catalog.readLocally(request);
        return () -> {
            Repository repository = repositories.open(repositoryName);
            List<Snapshot> found = expression.equals("_current")
                    ? repository.snapshots().stream()
                            .filter(snapshot -> snapshot.endMillis() == 0)
                            .toList()
                    : select(repository, expression, lenient);
            return Response.of(Map.of(
                    "snapshots",
                    found.stream().map(snapshot -> shown(repository, snapshot)).toList(),
                    "total",
                    found.size(),
                    "remaining",
                    0));
        };
    }

    private Handler.Work delete(Request request) {
        String repositoryName = request.variable("repository");
        String expression = request.variable("snapshot");
        Catalog.readLocally(request);
        return () -> {
            Repository repository = repositories.open(repositoryName);
            List<Snapshot> doomed = select(repository, expression, false);
            RestoreEndpoint.requireNoRestore(
                    topologies.current(),
                    restore ->
                            doomed.stream().anyMatch(snapshot -> snapshot.id().equals(restore.snapshotId())));
            var _ = repository.delete(doomed);
            return Response.acknowledged();
        };
    }

    private static List<Snapshot> select(Repository repository, String expression, boolean lenient) {
        Patterns names = Patterns.of(expression);
        List<Snapshot> found = repository.snapshots().stream()
                .filter(snapshot -> names.select(snapshot.name()))
                .toList();
        for (String name : names.plainNames()) {
            if (!lenient && found.stream().noneMatch(snapshot -> snapshot.name().equals(name))) {
                throw SnapshotNames.missing(repository.name(), name);
            }
        }
        return found;
    }

    private static Map<String, Object> shown(Repository repository, Snapshot snapshot) {
        Map<String, Object> shown = new LinkedHashMap<>();
        shown.put("snapshot", snapshot.name());
        shown.put("uuid", snapshot.id());
        shown.put("repository", repository.name());
        shown.put("indices", snapshot.collections());
        shown.put("data_streams", List.of());
        shown.put("include_global_state", snapshot.globalState());
        shown.put("metadata", snapshot.metadata());
        shown.put("state", snapshot.state());
        if (snapshot.failure() != null) {
            shown.put("reason", snapshot.failure());
        }
        shown.put("start_time", Instant.ofEpochMilli(snapshot.startMillis()).toString());
        shown.put("start_time_in_millis", snapshot.startMillis());
        if (snapshot.endMillis() > 0) {
            shown.put("end_time", Instant.ofEpochMilli(snapshot.endMillis()).toString());
            shown.put("end_time_in_millis", snapshot.endMillis());
            shown.put("duration_in_millis", snapshot.endMillis() - snapshot.startMillis());
        }
        int failed = snapshot.failure() == null ? 0 : snapshot.shards();
        shown.put("failures", List.of());
        shown.put(
                "shards",
                Map.of(
                        "total",
                        snapshot.shards(),
                        "failed",
                        failed,
                        "successful",
                        snapshot.endMillis() == 0 ? 0 : snapshot.shards() - failed));
        return shown;
    }
}
