package io.cleave.control.placement;

import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.HashRange;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Plans the way from a collection's shards to any other number of them. */
public final class ReshardPlanner {
    private final Survey survey;
    private final DocumentCollection collection;

    /** A shard that a target is built from, and its size. */
    private record Source(Shard shard, CoreReport.Size size) {}

    private record Target(HashRange range, List<Source> sources, long liveBytes) {
        /** A source's files are linked or sent whole, however little of it lies in the range. */
        long bytesToSend(String node) {
            return sources.stream()
                    .filter(source -> !source.shard().inSync().contains(node))
                    .mapToLong(source -> source.size().bytes())
                    .sum();
        }

        Demand demand(int copies) {
            long sourceBytes =
                    sources.stream().mapToLong(source -> source.size().bytes()).sum();
            return new Demand(Set.of(), Set.of(), copies, liveBytes, sourceBytes, this::bytesToSend);
        }
    }

    public ReshardPlanner(Survey survey, DocumentCollection collection) {
        this.survey = survey;
        this.collection = collection;
    }

    public Plan plan(int shards) {
        if (shards == collection.owners().size()) {
            return Plan.NOTHING;
        }
        List<HashRange> ranges = HashRange.ALL.split(shards);
        Set<HashRange> existing = collection.owners().stream().map(Shard::range).collect(Collectors.toSet());
        Set<HashRange> kept = ranges.stream().filter(existing::contains).collect(Collectors.toSet());
        List<Source> sources = collection.owners().stream()
                .filter(owner -> !kept.contains(owner.range()))
                .map(this::source)
                .toList();
        ShardSizes sizes = new ShardSizes(survey, collection);
        List<Target> targets = ranges.stream()
                .filter(range -> !kept.contains(range))
                .map(range -> new Target(
                        range,
                        sources.stream()
                                .filter(source -> source.shard().range().overlap(range) > 0)
                                .toList(),
                        sizes.in(range)))
                .toList();
        return costed(
                targets, place(targets, sources.stream().map(Source::shard).toList()));
    }

    private Source source(Shard shard) {
        if (!survey.topology().isLive(shard.primary())) {
            throw Refusal.of("shard %d of [%s] cannot be read: its primary, on %s, is not live"
                    .formatted(shard.id(), collection.name(), shard.primary()));
        }
        return new Source(shard, survey.size(collection, shard));
    }

    private List<List<String>> place(List<Target> targets, List<Shard> retired) {
        Policy policy = Policy.of(collection.definition());
        Allocator allocator = new Allocator(
                survey,
                survey.settings(),
                policy,
                Load.of(collection.shards()).minus(retired.stream()),
                survey.load().minus(retired.stream()));
        int wanted = collection.definition().replicas() + 1;
        List<Demand> demands =
                targets.stream().map(target -> target.demand(wanted)).toList();
        List<List<String>> copies = allocator.allocate(demands);
        for (int index = 0; index < targets.size(); index++) {
            // A collection that lacks replicas may be resharded, but never into fewer copies than it has.
            int needed = policy.strategy() == AllocationStrategy.UNUSED
                    ? wanted
                    : Math.min(wanted, liveCopies(targets.get(index)));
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
        return allocator.withPrimariesFirst(demands, copies);
    }

    private int liveCopies(Target target) {
        return target.sources().stream()
                .mapToInt(source -> (int) source.shard().inSync().stream()
                        .filter(survey.topology()::isLive)
                        .count())
                .min()
                .orElseThrow();
    }

    /** At the worst moment a node holds every source file that it fetched, and all that settling has rewritten. */
    private Plan costed(List<Target> targets, List<List<String>> nodes) {
        List<Placement> placements = new ArrayList<>();
        Map<String, Long> peak = new TreeMap<>();
        long sent = 0;
        for (int index = 0; index < targets.size(); index++) {
            Target target = targets.get(index);
            placements.add(new Placement(target.range(), nodes.get(index)));
            for (String node : nodes.get(index)) {
                sent += target.bytesToSend(node);
                peak.merge(node, target.bytesToSend(node) + target.liveBytes(), Long::sum);
            }
        }
        requireDisk(peak);
        return new Plan(placements, List.of(), sent, peak);
    }

    private void requireDisk(Map<String, Long> peak) {
        List<String> shortages = new ArrayList<>();
        peak.forEach((node, bytes) -> {
            Usage.Disk disk = survey.usage().disk(node);
            if (disk != null && bytes > disk.freeBytes()) {
                shortages.add("[disk_space] %s needs %s and has %s free"
                        .formatted(node, ByteSizes.format(bytes), ByteSizes.format(disk.freeBytes())));
            }
        });
        if (!shortages.isEmpty()) {
            throw Refusal.of(
                    "there is too little disk to build and settle the new shards of [%s]".formatted(collection.name()),
                    shortages);
        }
    }
}
