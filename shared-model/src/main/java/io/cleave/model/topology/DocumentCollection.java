package io.cleave.model.topology;

import static io.cleave.model.topology.Shard.State.ACTIVE;
import static io.cleave.model.topology.Shard.State.BUILDING;
import static io.cleave.model.topology.Shard.State.CREATING;
import static io.cleave.model.topology.Shard.State.RETIRED;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.definition.Remap;
import io.cleave.model.hash.HashRange;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A collection and its shards.
 *
 * @param id unlike the name, never reused
 * @param owners the shards that tile the hash space, in hash order; requests go to these alone
 * @param others the shards being built or retired by a reshard, in hash order
 * @param nextShardId above the id of every shard that the collection ever had
 * @param copyOf the id of the collection that this one is being made from; until it is published, no name finds it
 */
public record DocumentCollection(
        String id,
        String name,
        Definition definition,
        List<Shard> owners,
        List<Shard> others,
        int nextShardId,
        @Nullable String copyOf,
        Generations generations) {
    public static final int MAX_SHARDS = 1024;
    private static final SecureRandom IDS = new SecureRandom();

    public DocumentCollection {
        owners = List.copyOf(owners);
        others = List.copyOf(others);
        // Stored topologies of the first release have none.
        generations = requireNonNullElse(generations, Generations.FIRST);
        if (!HashRange.tile(owners.stream().map(Shard::range).toList())) {
            throw new IllegalArgumentException("the shards of %s do not tile the hash space".formatted(name));
        }
    }

    /** It has the length of Elasticsearch's ids, and only one case, since it names folders. */
    public static String newId() {
        return IDS.ints(22, 0, Character.MAX_RADIX)
                .mapToObj(digit -> Integer.toString(digit, Character.MAX_RADIX))
                .collect(Collectors.joining());
    }

    public static DocumentCollection create(String id, String name, Definition definition, List<Placement> layout) {
        List<Shard> shards = new ArrayList<>();
        for (Placement placement : layout) {
            shards.add(placement.toShard(shards.size(), CREATING, 1, List.of()));
        }
        return new DocumentCollection(id, name, definition, shards, List.of(), shards.size(), null, Generations.FIRST);
    }

    /** A new collection whose shards are built from this one's documents, as they are when each is built. */
    public DocumentCollection stageCopy(String id, String name, Definition definition, List<Placement> layout) {
        DocumentCollection empty = create(id, name, definition, layout);
        long term = owners.stream().mapToLong(Shard::term).max().orElseThrow() + 1;
        List<Shard> shards = empty.owners.stream()
                .map(shard -> layout.get(shard.id()).toShard(shard.id(), CREATING, term, List.of()))
                .toList();
        return new DocumentCollection(
                id, name, definition, shards, List.of(), empty.nextShardId, this.id, Generations.FIRST);
    }

    /** This collection under a name that requests find it by: a rename, or the end of staging. */
    public DocumentCollection publishedAs(String name) {
        return new DocumentCollection(id, name, definition, owners, others, nextShardId, null, generations);
    }

    /** A closed collection keeps its cores, and refuses to read or write documents. */
    @JsonIgnore
    public boolean isClosed() {
        return CollectionSettings.CLOSED.in(definition);
    }

    /** Whether some shard has yet to serve for the first time. */
    public boolean isBeingMade() {
        return shards().anyMatch(shard -> shard.state() == CREATING);
    }

    public List<Shard> overlapping(HashRange range) {
        return owners.stream().filter(owner -> owner.range().overlaps(range)).toList();
    }

    public Stream<Shard> shards() {
        return Stream.concat(owners.stream(), others.stream());
    }

    public @Nullable Shard shard(int shardId) {
        Shard owner = find(owners, shardId);
        return owner != null ? owner : find(others, shardId);
    }

    private static @Nullable Shard find(List<Shard> shards, int shardId) {
        for (Shard shard : shards) {
            if (shard.id() == shardId) {
                return shard;
            }
        }
        return null;
    }

    public Shard ownerOf(int routingHash, String id) {
        Shard first = ownerOf(HashRange.ofHashes(routingHash, routingHash).first());
        return first.range().contains(routingHash, id) ? first : ownerOf(HashRange.point(routingHash, id));
    }

    /** The owners that hold the documents of a routing value, which is one unless the value has been cut. */
    public List<Shard> ownersOf(String routing) {
        HashRange value = HashRange.ofRouting(routing);
        Shard first = ownerOf(value.first());
        return first.range().contains(value) ? List.of(first) : overlapping(value);
    }

    private Shard ownerOf(long point) {
        int low = 0;
        int high = owners.size() - 1;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (owners.get(middle).range().last() < point) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return owners.get(low);
    }

    public CoreId coreOf(Shard shard) {
        return new CoreId(id, shard.id());
    }

    public DocumentCollection withDefinition(Definition definition) {
        return new DocumentCollection(id, name, definition, owners, others, nextShardId, copyOf, generations);
    }

    /** What a generation's shards are indexed under; null once it has been cancelled or forgotten. */
    public @Nullable Definition definitionOf(int generation) {
        if (generation == generations.current()) {
            return definition;
        }
        Generations.Incoming pending = generations.pending();
        if (pending != null && pending.generation() == generation) {
            return pending.remap().appliedTo(definition);
        }
        Generations.Former former = generations.former(generation);
        return former == null ? null : former.definition();
    }

    /** Makes the next reshard a remap, or changes the remap that has yet to cut over. */
    public DocumentCollection withRemap(Remap remap) {
        Generations.Incoming pending = generations.pending();
        return with(
                definition,
                generations.with(new Generations.Incoming(
                        pending == null ? nextShardId : pending.generation(),
                        remap.withMapping(remap.appliedTo(definition).mapping()))));
    }

    /** The definition's version counts changes to any generation, so that a log entry need name only one number. */
    private DocumentCollection with(Definition next, Generations changed) {
        return new DocumentCollection(
                id, name, next.withMapping(next.mapping()), owners, others, nextShardId, copyOf, changed);
    }

    private DocumentCollection withoutRemap() {
        return generations.incoming() == null ? this : with(definition, generations.with(null));
    }

    public DocumentCollection withEachShard(UnaryOperator<Shard> change) {
        return withShards(shards().map(change), nextShardId);
    }

    /** Starts a reshard: each placement becomes a shard that is built from the owners that it overlaps. */
    public DocumentCollection withTargets(List<Placement> targets) {
        if (!others.isEmpty()) {
            throw new IllegalStateException("%s is already being resharded".formatted(name));
        }
        List<Shard> building = new ArrayList<>();
        for (Placement target : targets) {
            List<Shard> sources = overlapping(target.range());
            long term = sources.stream().mapToLong(Shard::term).max().orElseThrow() + 1;
            building.add(target.toShard(
                    nextShardId + building.size(),
                    BUILDING,
                    term,
                    sources.stream().map(Shard::id).toList()));
        }
        DocumentCollection started =
                withShards(Stream.concat(shards(), building.stream()), nextShardId + building.size());
        // Targets that could not take over are refused now, before anything is built.
        var _ = started.cutOver();
        return started;
    }

    /** Gives up a reshard that has not cut over. */
    public DocumentCollection withoutTargets() {
        return withShards(shards().filter(shard -> shard.state() != BUILDING), nextShardId)
                .withoutRemap();
    }

    /** Makes the targets the owners, and retires their sources. */
    public DocumentCollection cutOver() {
        Set<Integer> sources = new HashSet<>();
        others.forEach(target -> sources.addAll(target.sources()));
        Generations.Incoming pending = generations.pending();
        DocumentCollection redefined = pending == null
                ? this
                : with(
                        pending.remap().appliedTo(definition),
                        generations.cutOverTo(pending.generation(), owners.size(), definition));
        return redefined.withEachShard(shard -> shard.state() == BUILDING
                ? shard.withState(ACTIVE)
                : sources.contains(shard.id()) ? shard.withState(RETIRED) : shard);
    }

    /** Ends a reshard whose targets serve. */
    public DocumentCollection withoutRetired() {
        return withShards(
                        shards().filter(shard -> shard.state() != RETIRED).map(shard -> shard.withSources(List.of())),
                        nextShardId)
                .withoutRemap();
    }

    /**
     * Gives up every copy of a shard. An owner is replaced by a new shard on these nodes, which starts from the lost one's
     * sources if it still has any. A retired shard's successors go on without the rest of its log.
     */
    public DocumentCollection withoutLost(Shard lost, List<String> nodes) {
        Stream<Shard> rest = shards().filter(shard -> shard.id() != lost.id());
        if (lost.state().ownsRange()) {
            Shard replacement =
                    new Placement(lost.range(), nodes).toShard(nextShardId, CREATING, lost.term() + 1, lost.sources());
            return withShards(Stream.concat(rest, Stream.of(replacement)), nextShardId + 1);
        }
        // The new term makes each successor open again, and so stop waiting for the seal.
        return withShards(
                rest.map(shard -> shard.sources().contains(lost.id())
                        ? shard.withSources(shard.sources().stream()
                                        .filter(id -> id != lost.id())
                                        .toList())
                                .promote(shard.primary())
                        : shard),
                nextShardId);
    }

    private DocumentCollection withShards(Stream<Shard> shards, int nextShardId) {
        List<Shard> newOwners = new ArrayList<>();
        List<Shard> newOthers = new ArrayList<>();
        shards.sorted(Comparator.comparingLong(shard -> shard.range().first()))
                .forEachOrdered(shard -> (shard.state().ownsRange() ? newOwners : newOthers).add(shard));
        return new DocumentCollection(id, name, definition, newOwners, newOthers, nextShardId, copyOf, generations);
    }
}
