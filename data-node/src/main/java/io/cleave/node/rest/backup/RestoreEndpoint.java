package io.cleave.node.rest.backup;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Restore;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.backup.SnapshotNames;
import io.cleave.node.coordination.backup.SnapshotScope;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.catalog.Restoration;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.shard.repository.Contents;
import io.cleave.node.shard.repository.Repositories;
import io.cleave.node.shard.repository.Repository;
import io.cleave.node.shard.repository.Snapshot;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Restores collections as new ones, whose primaries build themselves from the repository. */
@Component
final class RestoreEndpoint implements Endpoints {
    private static final Duration POLL = Duration.ofMinutes(1);

    private final Topologies topologies;
    private final Repositories repositories;
    private final Restoration catalog;

    private record Wish(SnapshotScope scope, UnaryOperator<String> rename, Restoration.Adjustments adjustments) {}

    RestoreEndpoint(Topologies topologies, Repositories repositories, Restoration catalog) {
        this.topologies = topologies;
        this.repositories = repositories;
        this.catalog = catalog;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::restore, "POST /_snapshot/{repository}/{snapshot}/_restore");
    }

    static void requireNoRestore(Topology topology, Predicate<Restore> which) {
        Restore.allIn(topology).forEach((id, restore) -> {
            DocumentCollection collection = topology.collections().get(id);
            if (collection != null && collection.isBeingMade() && which.test(restore)) {
                throw new CleaveException(
                        ErrorCode.CONCURRENT_SNAPSHOT_EXECUTION,
                        "[%s] is being restored from [%s:%s]; wait for that, or delete it"
                                .formatted(collection.name(), restore.repository(), restore.snapshot()));
            }
        });
    }

    private Handler.Work restore(Request request) {
        String repositoryName = request.variable("repository");
        String name = request.variable("snapshot");
        boolean waits = request.flag("wait_for_completion", false);
        Deadline deadline = CommonParameters.changeDeadline(request);
        Wish wish = read(Options.body("restore", request.bodyObject()));
        return () -> {
            Repository repository = repositories.open(repositoryName);
            Snapshot snapshot =
                    repository.snapshot(name).orElseThrow(() -> SnapshotNames.missing(repositoryName, name));
            if (snapshot.failure() != null || (wish.scope.globalState() && !snapshot.globalState())) {
                throw Errors.illegalArgument("[%s:%s] %s"
                        .formatted(
                                repositoryName,
                                name,
                                snapshot.failure() != null
                                        ? "has failed, and holds nothing"
                                        : "holds no global state"));
            }
            Contents contents = repository.contents(snapshot.id());
            List<Restoration.Restored> restored = wish.scope.in(contents).stream()
                    .map(saved -> restored(
                            wish,
                            requireNonNull(contents.collections().get(saved)),
                            new Restore(repositoryName, name, snapshot.id(), saved, Map.of())))
                    .toList();
            catalog.restore(
                    restored, wish.adjustments, wish.scope.globalState() ? contents.entries() : Map.of(), deadline);
            return Response.of(waits ? Map.of("snapshot", await(name, restored, deadline)) : Map.of("accepted", true));
        };
    }

    /** A stream is renamed with its collections. A collection that is renamed without its stream leaves it. */
    private static Restoration.Restored restored(Wish wish, Contents.SavedCollection saved, Restore origin) {
        String name = wish.rename.apply(origin.collection());
        String stream = Ageing.stream(saved.definition()).orElse(null);
        if (stream != null) {
            boolean whole = wish.scope.picksStream(stream);
            String renamed = whole ? wish.rename.apply(stream) : stream;
            if (!renamed.equals(stream)) {
                name = DataStream.collectionNameIn(renamed, stream, origin.collection());
                stream = renamed;
            } else if (!name.equals(origin.collection())
                    || (!whole && wish.adjustments.aliases() == Restoration.Aliases.NONE)) {
                stream = null;
            }
        }
        return new Restoration.Restored(
                DocumentCollection.newId(), name, stream, saved.shards().size(), saved.definition(), origin);
    }

    private static Wish read(Options body) {
        Restoration.Aliases aliases = !body.has("include_aliases")
                ? Restoration.Aliases.UNLESS_DOUBLING
                : body.flag("include_aliases", true) ? Restoration.Aliases.ALL : Restoration.Aliases.NONE;
        Wish wish = new Wish(
                SnapshotScope.read(body, false),
                renaming(body.string("rename_pattern"), body.string("rename_replacement")),
                new Restoration.Adjustments(
                        body.map("index_settings"), body.strings("ignore_index_settings"), aliases));
        body.oneOf("partial", "false");
        body.done();
        return wish;
    }

    private static UnaryOperator<String> renaming(@Nullable String pattern, @Nullable String replacement) {
        if (pattern == null && replacement == null) {
            return UnaryOperator.identity();
        }
        if (pattern == null || replacement == null) {
            throw Errors.illegalArgument("give [rename_pattern] and [rename_replacement] together");
        }
        return name -> {
            try {
                return name.replaceAll(pattern, replacement);
            } catch (IllegalArgumentException | IndexOutOfBoundsException failure) {
                throw Errors.illegalArgument(
                        "cannot rename [%s] to [%s]: %s".formatted(pattern, replacement, failure.getMessage()));
            }
        };
    }

    /** If a shard cannot be made, the unfinished collections are deleted again, with any stream that would lose its newest. */
    private Map<String, Object> await(String snapshot, List<Restoration.Restored> restored, Deadline deadline) {
        for (Topology topology = topologies.current(); ; topology = topologies.await(topology.version() + 1, POLL)) {
            List<DocumentCollection> collections = restored.stream()
                    .map(Restoration.Restored::id)
                    .map(topology::collection)
                    .toList();
            Optional<String> fault = collections.stream()
                    .flatMap(DocumentCollection::shards)
                    .filter(shard -> shard.state() == Shard.State.CREATING)
                    .flatMap(shard -> Stream.ofNullable(shard.fault()))
                    .findFirst();
            if (fault.isPresent()) {
                Set<String> broken = collections.stream()
                        .filter(DocumentCollection::isBeingMade)
                        .flatMap(collection -> Ageing.streamWrittenTo(collection).stream())
                        .collect(Collectors.toSet());
                collections.stream()
                        .filter(collection -> collection.isBeingMade()
                                || Ageing.stream(collection)
                                        .filter(broken::contains)
                                        .isPresent())
                        .forEach(collection -> catalog.edit(new Edit.DeleteCollection(collection.id()), deadline));
                throw new CleaveException(
                        ErrorCode.SNAPSHOT_RESTORE, "[%s] could not be restored: %s".formatted(snapshot, fault.get()));
            }
            if (collections.stream().noneMatch(DocumentCollection::isBeingMade)) {
                catalog.spread();
                int shards = collections.stream()
                        .mapToInt(collection -> collection.owners().size())
                        .sum();
                return Map.of(
                        "snapshot", snapshot,
                        "indices",
                                collections.stream()
                                        .map(DocumentCollection::name)
                                        .toList(),
                        "shards", Map.of("total", shards, "failed", 0, "successful", shards));
            }
        }
    }
}
