package io.cleave.node.rest.backup;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.json.Options;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.backup.SnapshotNames;
import io.cleave.node.coordination.backup.SnapshotRequest;
import io.cleave.node.coordination.backup.SnapshotRunner;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.shard.repository.Repositories;
import io.cleave.node.shard.repository.Repository;
import io.cleave.node.shard.repository.Snapshot;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Component;

/** Takes, shows, aborts and deletes snapshots. */
@Component
final class SnapshotEndpoints implements Endpoints {
    private static final String CURRENT = "_current";

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Repositories repositories;
    private final SnapshotRunner runner;

    SnapshotEndpoints(Topologies topologies, IndexResolver resolver, Repositories repositories, SnapshotRunner runner) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.repositories = repositories;
        this.runner = runner;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::take, "PUT,POST /_snapshot/{repository}/{snapshot}")
                .add(Need.ADMINISTER, this::show, "GET /_snapshot/{repository}/{snapshot}")
                .add(
                        Need.ADMINISTER,
                        this::status,
                        "GET /_snapshot/_status",
                        "GET /_snapshot/{repository}/_status",
                        "GET /_snapshot/{repository}/{snapshot}/_status")
                .add(Need.ADMINISTER, this::delete, "DELETE /_snapshot/{repository}/{snapshot}");
    }

    private Handler.Work take(Request request) {
        String repositoryName = request.variable("repository");
        String name = SnapshotNames.checked("snapshot", request.variable("snapshot"));
        boolean waits = request.flag("wait_for_completion", false);
        CommonParameters.readLocally(request);
        SnapshotRunner.Order order = SnapshotRequest.read(Options.body("snapshot", request.bodyObject()))
                .order(name, resolver, Map.of());
        return () -> {
            Repository repository = repositories.open(repositoryName);
            CompletableFuture<Snapshot> ended = runner.begin(repository, order);
            return Response.of(
                    waits ? Map.of("snapshot", shown(repository, Futures.await(ended))) : Map.of("accepted", true));
        };
    }

    private Handler.Work show(Request request) {
        String repositoryName = request.variable("repository");
        String expression = request.variable("snapshot");
        boolean lenient = request.flag("ignore_unavailable", false);
        SnapshotListing listing = SnapshotListing.read(request);
        // Each summary is read whole, so a short one would be no quicker.
        request.flag("verbose", true);
        CommonParameters.readLocally(request);
        return () -> {
            Repository repository = repositories.open(repositoryName);
            List<Snapshot> found = shownBy(repository, expression, lenient);
            List<Snapshot> page = listing.page(found);
            return Response.of(Map.of(
                    "snapshots",
                    page.stream().map(snapshot -> shown(repository, snapshot)).toList(),
                    "total",
                    found.size(),
                    "remaining",
                    Math.max(0, found.size() - listing.offset() - page.size())));
        };
    }

    /** Without names, it shows the snapshots that are being taken. */
    private Handler.Work status(Request request) {
        String named = request.optionalVariable("repository");
        String expression = requireNonNullElse(request.optionalVariable("snapshot"), CURRENT);
        boolean lenient = request.flag("ignore_unavailable", false);
        CommonParameters.readLocally(request);
        return () -> Response.of(Map.of(
                "snapshots",
                (named == null ? Repositories.definitions(topologies.current()).keySet() : Set.of(named))
                        .stream()
                                .map(repositories::open)
                                .flatMap(repository -> shownBy(repository, expression, lenient).stream()
                                        .map(snapshot -> SnapshotStatus.of(repository, snapshot)))
                                .toList()));
    }

    private static List<Snapshot> shownBy(Repository repository, String expression, boolean lenient) {
        return expression.equals(CURRENT)
                ? repository.snapshots().stream().filter(Snapshot::isRunning).toList()
                : select(repository, expression, lenient);
    }

    private Handler.Work delete(Request request) {
        String repositoryName = request.variable("repository");
        String expression = request.variable("snapshot");
        CommonParameters.readLocally(request);
        return () -> {
            Repository repository = repositories.open(repositoryName);
            List<Snapshot> doomed = select(repository, expression, false);
            RestoreEndpoint.requireNoRestore(
                    topologies.current(),
                    restore ->
                            doomed.stream().anyMatch(snapshot -> snapshot.id().equals(restore.snapshotId())));
            if (!repository.isReadOnly()) {
                doomed.stream().filter(Snapshot::isRunning).map(Snapshot::id).forEach(runner::abort);
            }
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
        shown.put("data_streams", snapshot.dataStreams());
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
                        snapshot.isRunning() ? 0 : snapshot.shards() - failed));
        return shown;
    }
}
