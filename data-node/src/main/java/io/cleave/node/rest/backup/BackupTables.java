package io.cleave.node.rest.backup;

import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.rest.status.Table;
import io.cleave.node.shard.repository.Repositories;
import io.cleave.node.shard.repository.Snapshot;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;

/** The tables of repositories and of snapshots. */
@Component
final class BackupTables implements Endpoints {
    private static final Table<Map.Entry<String, Map<String, Object>>> REPOSITORIES = new Table<
                    Map.Entry<String, Map<String, Object>>>()
            .column("id,repoId", "repository name", Map.Entry::getKey)
            .column("type,t", "fs or s3", repository -> repository.getValue().get("type"));
    private static final Table<Row> SNAPSHOTS = new Table<Row>()
            .column("id,snapshot", "snapshot name", row -> row.snapshot.name())
            .column("repository,re,repo", "repository name", Row::repository)
            .column("status,s", "its state", row -> row.snapshot.state())
            .column("start_epoch,ste,startEpoch", "in seconds", row -> row.snapshot.startMillis() / 1000)
            .column("end_epoch,ete,endEpoch", "in seconds, or 0", row -> row.snapshot.endMillis() / 1000)
            .column(
                    "duration,dur",
                    "so far",
                    row -> new Table.Millis(
                            (row.snapshot.isRunning() ? System.currentTimeMillis() : row.snapshot.endMillis())
                                    - row.snapshot.startMillis()))
            .column(
                    "indices,i",
                    "its collections",
                    row -> row.snapshot.collections().size())
            .column("total_shards,ts", "its shards", row -> row.snapshot.shards())
            .onRequest()
            .column("reason,r", "why it failed", row -> row.snapshot.failure());
    private final Topologies topologies;
    private final Repositories repositories;

    private record Row(String repository, Snapshot snapshot) {}

    BackupTables(Topologies topologies, Repositories repositories) {
        this.topologies = topologies;
        this.repositories = repositories;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                        Need.ADMINISTER,
                        request -> REPOSITORIES.serve(
                                request,
                                () -> List.copyOf(Repositories.definitions(topologies.current())
                                        .entrySet())),
                        "GET /_cat/repositories")
                .add(
                        Need.ADMINISTER,
                        request -> SNAPSHOTS.serve(
                                request, () -> snapshots(Patterns.of(request.optionalVariable("repository")))),
                        "GET /_cat/snapshots",
                        "GET /_cat/snapshots/{repository}");
    }

    private List<Row> snapshots(Patterns names) {
        return Stream.concat(
                        names.plainNames().stream(),
                        Repositories.definitions(topologies.current()).keySet().stream()
                                .filter(names::select))
                .distinct()
                .flatMap(name -> repositories.open(name).snapshots().stream().map(snapshot -> new Row(name, snapshot)))
                .toList();
    }
}
