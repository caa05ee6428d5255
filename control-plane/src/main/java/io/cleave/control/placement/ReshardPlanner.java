package io.cleave.control.placement;

import io.cleave.model.control.CoreReport;
import io.cleave.model.definition.Definition;
import io.cleave.model.hash.HashRange;
import io.cleave.model.hash.HashSpread;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.Shard;
import io.cleave.model.units.ByteSize;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans the way from a collection's shards to any other number of them, in place or in a separate collection. */
public final class ReshardPlanner {
    /**
     * Settling frees a source's segment once each target on the node has rewritten its part. The targets take turns, and
     * wait while the disk is short, so at most half of their bytes are counted as written before any are freed.
     */
    private static final double REWRITTEN_AHEAD = 0.5;

    private final PlanInput survey;
    private final DocumentCollection collection;
    private final ShardSizes sizes;

    /** A shard that a target is built from, and its size. */
    private record Source(Shard shard, CoreReport.Size size) {}

    private record Target(HashRange range, List<Source> sources, long liveBytes, Predicate<String> allowed) {
        /** A source's files are linked or sent whole, however little of it lies in the range. */
        long bytesToSend(String node) {
            return sources.stream()
                    .filter(source -> !source.shard().inSync().contains(node))
                    .mapToLong(source -> source.size().bytes())
                    .sum();
        }

        MissingCopies demand(int copies) {
            long sourceBytes =
                    sources.stream().mapToLong(source -> source.size().bytes()).sum();
            return new MissingCopies(Set.of(), Set.of(), copies, liveBytes, sourceBytes, this::bytesToSend, allowed);
        }
    }

    public ReshardPlanner(PlanInput survey, DocumentCollection collection) {
        this.survey = survey;
        this.collection = collection;
        this.sizes = new ShardSizes(survey, collection);
    }

    public Plan plan(int shards) {
        return equalBy(sizes.spread(), shards, Policy.of(collection.definition()));
    }

    /** Shards that have had about equal load, on the nodes with the least. */
    public Plan planByLoad(int shards) {
        if (survey.usage().load().of(collection, HashRange.ALL).micros() == 0) {
            throw Refusal.of(
                    "no load has been measured on the shards of [%s] in the last minute".formatted(collection.name()));
        }
        return equalBy(LoadSpread.of(survey, collection), shards, byLoad());
    }

    private Policy byLoad() {
        return Policy.of(collection.definition()).preferring(AllocationStrategy.LEAST_LOADED);
    }

    /** With the number that it has, a collection is cut again only if that helps much. */
    private Plan equalBy(HashSpread spread, int shards, Policy policy) {
        List<HashRange> ranges = spread.split(shards);
        return shards == collection.owners().size() && !spread.isMuchBetter(ranges, ranges())
                ? Plan.NOTHING
                : rebuild(missing(ranges), policy, REWRITTEN_AHEAD);
    }

    /** Cuts or joins the shards in one range, whose ends must be theirs, into this many of about equal load. */
    public Plan planWithin(HashRange range, int shards) {
        return rebuild(missing(LoadSpread.of(survey, collection).split(range, shards)), byLoad(), REWRITTEN_AHEAD);
    }

    public Plan plan(Isolation isolation) {
        Policy policy = Policy.of(collection.definition());
        List<HashRange> ranges = isolation.ranges(collection, sizes.spread());
        // The value's shards are built even if they exist, when they are to be somewhere else.
        List<HashRange> missing = missing(ranges);
        return rebuild(
                ranges.stream()
                        .filter(range -> missing.contains(range)
                                || (!isolation.nodes().isEmpty()
                                        && isolation.value().contains(range)))
                        .toList(),
                policy,
                REWRITTEN_AHEAD,
                (range, node) -> isolation.nodes().isEmpty()
                        || !isolation.value().contains(range)
                        || isolation.nodes().contains(node));
    }

    /** The fewest shards, and at least this many, whose live bytes each fit under the cap. */
    public Plan planUnder(long cap, int atLeast) {
        int shards = sizes.fewestUnder(cap, atLeast)
                .orElseThrow(() ->
                        Refusal.of("[%s] holds %s, and not even %d shards would each fit under the [size_cap] of %s"
                                .formatted(
                                        collection.name(),
                                        ByteSize.format(sizes.total()),
                                        DocumentCollection.MAX_SHARDS,
                                        ByteSize.format(cap))));
        return sizes.largest() > cap
                ? rebuild(missing(sizes.split(shards)), Policy.of(collection.definition()), REWRITTEN_AHEAD)
                : plan(shards);
    }

    /** A separate collection with this one's documents, which gets every replica that it asks for. */
    public Plan planCopy(ServingCopy copy, @Nullable AllocationStrategy strategy) {
        DocumentCollection incumbent = survey.topology().named(copy.name());
        Definition definition = copy.staged(
                copy.definition(collection.definition(), incumbent == null ? null : incumbent.definition(), strategy),
                survey);
        List<Target> targets = sizes.split(copy.shards()).stream()
                .map(range -> target(range, _ -> true))
                .toList();
        Allocator allocator =
                new Allocator(survey, survey.settings(), Policy.of(definition), Load.of(Stream.empty()), survey.load());
        Plan built = place(allocator, targets, definition.replicas() + 1, _ -> definition.replicas() + 1, 1);
        return new Plan(
                List.of(),
                List.of(),
                collection.stageCopy(copy.id(), copy.name(), definition, built.targets()),
                built.bytesToSend(),
                built.peakDiskBytes());
    }

    /** Replaces every shard. Each is written whole, beside its sources. */
    public Plan planRemap(int shards) {
        boolean keepsRanges = shards == collection.owners().size()
                && !(collection.definition().needsWholeRoutingValues()
                        && ranges().stream().anyMatch(HashRange::cutsValue));
        return rebuild(keepsRanges ? ranges() : sizes.split(shards), Policy.of(collection.definition()), 1);
    }

    private List<HashRange> ranges() {
        return collection.owners().stream().map(Shard::range).toList();
    }

    private List<HashRange> missing(List<HashRange> ranges) {
        Set<HashRange> existing = Set.copyOf(ranges());
        return ranges.stream().filter(range -> !existing.contains(range)).toList();
    }

    private Plan rebuild(List<HashRange> ranges, Policy policy, double rewrittenShare) {
        return rebuild(ranges, policy, rewrittenShare, (_, _) -> true);
    }

    private Plan rebuild(
            List<HashRange> ranges, Policy policy, double rewrittenShare, BiPredicate<HashRange, String> allowed) {
        if (ranges.isEmpty()) {
            return Plan.NOTHING;
        }
        List<Target> targets = ranges.stream()
                .map(range -> target(range, node -> allowed.test(range, node)))
                .toList();
        List<Shard> retired = targets.stream()
                .flatMap(target -> target.sources().stream())
                .map(Source::shard)
                .distinct()
                .toList();
        Allocator allocator = new Allocator(
                withDiskOf(retired),
                survey.settings(),
                policy,
                Load.of(collection.shards()).minus(retired.stream()),
                survey.load().minus(retired.stream()));
        allocator.replace(collection, retired);
        int wanted = collection.definition().replicas() + 1;
        // A collection that lacks replicas may be resharded, but never into fewer copies than it has.
        return place(
                allocator,
                targets,
                wanted,
                target ->
                        policy.strategy() == AllocationStrategy.UNUSED ? wanted : Math.min(wanted, liveCopies(target)),
                rewrittenShare);
    }

    /** Watermarks judge a node as it will be once these shards are gone. */
    private PlanInput withDiskOf(List<Shard> retired) {
        Map<String, Long> taken = new HashMap<>();
        retired.forEach(shard -> shard.inSync()
                .forEach(node ->
                        taken.merge(node, -survey.size(collection, shard).bytes(), Long::sum)));
        return new PlanInput(survey.topology(), survey.load(), new ReservedUsage(survey.usage(), taken));
    }

    private Target target(HashRange range, Predicate<String> allowed) {
        return new Target(
                range, collection.overlapping(range).stream().map(this::source).toList(), sizes.in(range), allowed);
    }

    private Source source(Shard shard) {
        if (!survey.topology().isLive(shard.primary())) {
            throw Refusal.of("%s cannot be read: its primary, on %s, is not live"
                    .formatted(ShardNumbers.describe(collection, shard.id()), shard.primary()));
        }
        return new Source(shard, survey.size(collection, shard));
    }

    private Plan place(
            Allocator allocator,
            List<Target> targets,
            int wanted,
            ToIntFunction<Target> copiesNeeded,
            double rewrittenShare) {
        List<MissingCopies> demands =
                targets.stream().map(target -> target.demand(wanted)).toList();
        List<List<String>> copies = allocator.allocate(demands);
        for (int index = 0; index < targets.size(); index++) {
            int needed = copiesNeeded.applyAsInt(targets.get(index));
            if (copies.get(index).size() < needed) {
                throw Refusal.of(
                        "each new shard of [%s] needs %d copies, and the one for %s can have %d"
                                .formatted(
                                        collection.name(),
                                        needed,
                                        targets.get(index).range(),
                                        copies.get(index).size()),
                        allocator.objections(demands, copies, index));
            }
        }
        return costed(targets, allocator.withPrimariesFirst(demands, copies), rewrittenShare);
    }

    private int liveCopies(Target target) {
        return target.sources().stream()
                .mapToInt(source -> (int) source.shard().inSync().stream()
                        .filter(survey.topology()::isLive)
                        .count())
                .min()
                .orElseThrow();
    }

    /** At the worst moment a node holds every source file that it fetched, and this share of what settling rewrites. */
    private Plan costed(List<Target> targets, List<List<String>> nodes, double rewrittenShare) {
        List<Placement> placements = new ArrayList<>();
        Map<String, Long> peak = new TreeMap<>();
        long sent = 0;
        for (int index = 0; index < targets.size(); index++) {
            Target target = targets.get(index);
            placements.add(new Placement(target.range(), nodes.get(index)));
            for (String node : nodes.get(index)) {
                sent += target.bytesToSend(node);
                peak.merge(node, target.bytesToSend(node) + (long) (rewrittenShare * target.liveBytes()), Long::sum);
            }
        }
        requireDisk(peak);
        return new Plan(placements, List.of(), null, sent, peak);
    }

    private void requireDisk(Map<String, Long> peak) {
        List<String> shortages = new ArrayList<>();
        peak.forEach((node, bytes) -> {
            Usage.Disk disk = survey.usage().disk(node);
            if (disk != null && bytes > disk.freeBytes()) {
                shortages.add("[disk_space] %s needs %s and has %s free"
                        .formatted(node, ByteSize.format(bytes), ByteSize.format(disk.freeBytes())));
            }
        });
        if (!shortages.isEmpty()) {
            throw Refusal.of(
                    "there is too little disk to build and settle the new shards of [%s]".formatted(collection.name()),
                    shortages);
        }
    }
}
