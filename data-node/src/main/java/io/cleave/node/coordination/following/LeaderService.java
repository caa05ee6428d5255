package io.cleave.node.coordination.following;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.model.access.Privilege;
import io.cleave.model.control.Edit;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.text.Glob;
import io.cleave.model.topology.CollectionMarks;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.remote.Gateway;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.shard.following.LogLease;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** Answers followers, within the rights of the user that each calls as. */
@Component
final class LeaderService {
    private static final int MAX_FOLLOWERS = 16;
    private static final int MAX_ID_LENGTH = 64;
    private static final Duration GET_TIME = Duration.ofSeconds(20);

    private final Topologies topologies;
    private final Catalog catalog;

    LeaderService(
            Gateway gateway,
            Topologies topologies,
            Catalog catalog,
            ChangeFeed feed,
            KeyScan keys,
            Documents documents) {
        this.topologies = topologies;
        this.catalog = catalog;
        gateway.serve(ToLeader.LIST, this::list);
        gateway.serve(ToLeader.DESCRIBE, id -> {
            DocumentCollection leader = leader(id);
            return new ToLeader.Description(leader.owners().size(), leader.definition());
        });
        gateway.serve(ToLeader.READ, place -> {
            // Before the layout is read, so that the copy which a loss calls for never starts on the layout before it.
            int losses = CollectionMarks.losses(place.collectionId(), topologies.current());
            return feed.read(leader(place.collectionId()), losses, place);
        });
        gateway.serve(ToLeader.LEASE, this::lease);
        gateway.serve(
                ToLeader.KEYS,
                scan -> keys.after(
                        leader(scan.collectionId()).id(),
                        new BytesRef(Base64.getDecoder().decode(scan.afterBase64())),
                        Math.clamp(scan.count(), 1, ToLeader.MAX_KEYS)));
        gateway.serve(
                ToLeader.GET,
                gets -> documents.get(leader(gets.collectionId()).id(), gets.keys(), Deadline.after(GET_TIME)).stream()
                        .map(result -> Optional.ofNullable(result.orThrow()))
                        .toList());
    }

    private ToLeader.Listing list(List<String> patterns) {
        return new ToLeader.Listing(topologies.current().published().stream()
                .filter(collection -> namesOf(collection).anyMatch(name -> Glob.matchesAny(patterns, name)))
                .filter(collection -> mayFollow(collection) && !collection.isBeingMade() && !wasReplaced(collection))
                .map(collection -> new ToLeader.Leader(
                        collection.id(),
                        collection.name(),
                        Ageing.stream(collection).orElse(null)))
                .toList());
    }

    /** It takes no more writes and has lost its aliases, so its follower would look healthy while it went stale. */
    private boolean wasReplaced(DocumentCollection collection) {
        return CollectionMarks.wasDisplaced(collection, topologies.current());
    }

    private static Stream<String> namesOf(DocumentCollection collection) {
        return Stream.concat(Stream.of(collection.name()), Ageing.stream(collection).stream());
    }

    private static boolean mayFollow(DocumentCollection collection) {
        return namesOf(collection)
                .anyMatch(name -> Caller.current().may(privilegeFor(collection), name)
                        && Caller.current().may(Privilege.READ, name));
    }

    /** A follower gets whole sources, even where the mapping hides them from readers. */
    private static Privilege privilegeFor(DocumentCollection collection) {
        return collection.definition().mapping().containsKey("_source") ? Privilege.MANAGE : Privilege.READ;
    }

    private DocumentCollection leader(String id) {
        DocumentCollection collection = topologies.current().collection(id);
        if (!mayFollow(collection)) {
            throw Caller.current().lacks(privilegeFor(collection), collection.name());
        }
        if (wasReplaced(collection)) {
            throw Errors.illegalArgument(
                    "the leader was replaced by a copy, and is now [%s]; follow the copy".formatted(collection.name()));
        }
        IndexResolver.requireOpen(collection);
        return collection;
    }

    private boolean lease(ToLeader.Lease lease) {
        String id = leader(lease.collectionId()).id();
        Map<Integer, Long> positions = lease.positions();
        if (lease.followerId().length() > MAX_ID_LENGTH || positions.size() > 2 * DocumentCollection.MAX_SHARDS) {
            throw Errors.illegalArgument("that is not the lease of a follower");
        }
        String name = id + "/" + lease.followerId();
        LogLease next =
                new LogLease(LogLease.FORMAT, id, System.currentTimeMillis() + LogLease.LIFE.toMillis(), positions);
        catalog.commit(
                topology -> {
                    Map<String, LogLease> others = LogLease.ENTRIES.all(topology);
                    others.remove(name);
                    if (others.values().stream()
                                    .filter(other -> other.collectionId().equals(id) && !other.hasExpired())
                                    .count()
                            >= MAX_FOLLOWERS) {
                        throw Errors.illegalArgument(
                                "an index keeps its logs for at most %d followers".formatted(MAX_FOLLOWERS));
                    }
                    List<Edit> edits = new ArrayList<>();
                    others.forEach((other, old) -> {
                        if (old.hasExpired() || !topology.collections().containsKey(old.collectionId())) {
                            edits.add(new Edit.RemoveEntry(LogLease.ENTRIES.key(other)));
                        }
                    });
                    String key = LogLease.ENTRIES.key(name);
                    edits.add(
                            positions.isEmpty()
                                    ? new Edit.RemoveEntry(key)
                                    : new Edit.PutEntry(key, Json.objectOf(next)));
                    return edits;
                },
                Deadline.after(Duration.ofSeconds(1)));
        return true;
    }
}
