package io.cleave.node.rest.backup;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.Edit;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.backup.ShardBackups;
import io.cleave.node.coordination.backup.SnapshotNames;
import io.cleave.node.coordination.backup.schedule.SnapshotPolicy;
import io.cleave.node.coordination.catalog.Restoration;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.Acknowledged;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.shard.repository.Repositories;
import io.cleave.node.shard.repository.Repository;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Defines, shows, checks and forgets repositories. */
@Component
final class RepositoryEndpoints implements Endpoints {
    private final Topologies topologies;
    private final Repositories repositories;
    private final ShardBackups shards;
    private final Restoration catalog;

    RepositoryEndpoints(Topologies topologies, Repositories repositories, ShardBackups shards, Restoration catalog) {
        this.topologies = topologies;
        this.repositories = repositories;
        this.shards = shards;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::put, "PUT,POST /_snapshot/{repository}")
                .add(Need.ADMINISTER, this::show, "GET /_snapshot", "GET /_snapshot/{repository}")
                .add(Need.ADMINISTER, this::forget, "DELETE /_snapshot/{repository}")
                .add(Need.ADMINISTER, this::verify, "POST /_snapshot/{repository}/_verify")
                .add(Need.ADMINISTER, this::cleanUp, "POST /_snapshot/{repository}/_cleanup");
    }

    private Handler.Work put(Request request) {
        String name = SnapshotNames.checked("repository", request.variable("repository"));
        Repository repository = repositories.open(name, request.bodyObject());
        boolean verify = request.flag("verify", true);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            if (verify) {
                var _ = check(repository);
            }
            return Acknowledged.of(
                    catalog.edit(new Edit.PutEntry(Repositories.keyOf(name), repository.definition()), deadline));
        };
    }

    private List<String> check(Repository repository) {
        if (repository.isReadOnly()) {
            var _ = repository.snapshots();
            return List.of(topologies.localNode());
        }
        return shards.verify(repository);
    }

    private Handler.Work show(Request request) {
        Patterns names = Patterns.of(request.optionalVariable("repository"));
        CommonParameters.readLocally(request);
        return () -> {
            Map<String, Map<String, Object>> definitions = Repositories.definitions(topologies.current());
            for (String name : names.plainNames()) {
                if (!definitions.containsKey(name)) {
                    throw Repositories.missing(name);
                }
            }
            definitions.keySet().removeIf(name -> !names.select(name));
            return Response.of(definitions);
        };
    }

    /** The snapshots stay where they are. */
    private Handler.Work forget(Request request) {
        String name = request.variable("repository");
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            Topology topology = topologies.current();
            if (!Repositories.definitions(topology).containsKey(name)) {
                throw Repositories.missing(name);
            }
            SnapshotPolicy.ENTRIES.all(topology).forEach((id, policy) -> {
                if (policy.repository().equals(name)) {
                    throw Errors.illegalArgument(
                            "the repository [%s] is in use by the snapshot policy [%s]; delete that first"
                                    .formatted(name, id));
                }
            });
            RestoreEndpoint.requireNoRestore(
                    topology, restore -> restore.repository().equals(name));
            return Acknowledged.of(catalog.edit(new Edit.RemoveEntry(Repositories.keyOf(name)), deadline));
        };
    }

    private Handler.Work verify(Request request) {
        String name = request.variable("repository");
        CommonParameters.readLocally(request);
        return () -> Response.of(Map.of(
                "nodes",
                check(repositories.open(name)).stream()
                        .collect(Collectors.toMap(node -> node, node -> Map.of("name", node)))));
    }

    private Handler.Work cleanUp(Request request) {
        String name = request.variable("repository");
        CommonParameters.readLocally(request);
        return () -> Response.of(Map.of(
                "results", Map.of("deleted_blobs", repositories.open(name).delete(List.of()))));
    }
}
