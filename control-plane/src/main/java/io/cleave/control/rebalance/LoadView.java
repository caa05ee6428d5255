package io.cleave.control.rebalance;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.cleave.control.membership.LoadHistory;
import io.cleave.control.membership.Membership;
import io.cleave.control.placement.MeasuredLoad;
import io.cleave.control.placement.PlanInput;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.control.placement.ShardSizes;
import io.cleave.control.state.ClusterState;
import io.cleave.model.hash.HashRange;
import io.cleave.model.load.Effort;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The last minute's load as the API shows it, each list with the heaviest first. */
public record LoadView(List<Row> nodes, List<Row> collections, List<Row> shards, List<Row> tenants, List<Row> users) {
    private static final Duration HALF = LoadHistory.KEPT.dividedBy(2);

    /**
     * One thing that makes or bears load. Only what names it is set.
     *
     * @param trend from -1, if all of its load was in the first half of the minute, to 1, if all was in the second
     * @param bytes about the size of a tenant's documents
     */
    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record Row(
            @Nullable String node,
            @Nullable String user,
            @Nullable String collection,
            @Nullable Integer shard,
            @Nullable String routing,
            long cpuMillis,
            long searches,
            long writes,
            double trend,
            @Nullable Long bytes) {}

    private record Name(
            @Nullable String node,
            @Nullable String user,
            @Nullable String collection,
            @Nullable Integer shard,
            @Nullable String routing) {}

    static LoadView of(ClusterState state, Membership membership, int limit) {
        Topology topology = state.topology();
        PlanInput survey = new PlanInput(topology, state.load(), membership);
        MeasuredLoad minute = membership.loads().ofLast(LoadHistory.KEPT);
        MeasuredLoad latter = membership.loads().ofLast(HALF);
        Function<Function<MeasuredLoad, Map<Name, Effort>>, List<Row>> rows =
                named -> rows(named.apply(minute), named.apply(latter), limit, survey);
        return new LoadView(
                rows.apply(load -> named(load.nodes(), node -> new Name(node, null, null, null, null))),
                rows.apply(load -> named(load.shards(), core -> in(topology, core.collectionId(), null, null))),
                rows.apply(load -> named(load.shards(), core -> shardOf(topology, core))),
                rows.apply(load ->
                        named(load.tenants(), tenant -> in(topology, tenant.collectionId(), null, tenant.routing()))),
                rows.apply(load -> named(load.users(), user -> new Name(null, user, null, null, null))));
    }

    private static @Nullable Name in(
            Topology topology, String collectionId, @Nullable Integer shard, @Nullable String routing) {
        DocumentCollection collection = topology.collections().get(collectionId);
        return collection == null || collection.copyOf() != null
                ? null
                : new Name(null, null, collection.name(), shard, routing);
    }

    private static @Nullable Name shardOf(Topology topology, CoreId core) {
        OptionalInt number = topology.shard(core) == null
                ? OptionalInt.empty()
                : ShardNumbers.of(topology.collection(core.collectionId()), core.shard());
        return number.isEmpty() ? null : in(topology, core.collectionId(), number.getAsInt(), null);
    }

    /** What no longer exists has no name, and is left out. */
    private static <K> Map<Name, Effort> named(Map<K, Effort> efforts, Function<K, @Nullable Name> names) {
        Map<Name, Effort> named = new HashMap<>();
        efforts.forEach((key, effort) -> {
            Name name = names.apply(key);
            if (name != null) {
                named.merge(name, effort, Effort::plus);
            }
        });
        return named;
    }

    private static List<Row> rows(Map<Name, Effort> minute, Map<Name, Effort> latter, int limit, PlanInput survey) {
        Map<String, ShardSizes> sizes = new HashMap<>();
        return minute.entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> -entry.getValue().micros()))
                .limit(limit)
                .map(entry -> {
                    Name name = entry.getKey();
                    Effort effort = entry.getValue();
                    double late =
                            (double) latter.getOrDefault(name, Effort.NONE).micros() / Math.max(1, effort.micros());
                    Long bytes = name.routing == null || name.collection == null
                            ? null
                            : sizes.computeIfAbsent(
                                            name.collection,
                                            each -> new ShardSizes(
                                                    survey,
                                                    requireNonNull(
                                                            survey.topology().named(each))))
                                    .in(HashRange.ofRouting(name.routing));
                    return new Row(
                            name.node,
                            name.user,
                            name.collection,
                            name.shard,
                            name.routing,
                            effort.micros() / 1000,
                            effort.searches(),
                            effort.writes(),
                            effort.micros() == 0 ? 0 : Math.round(100 * Math.min(1, 2 * late - 1)) / 100.0,
                            bytes);
                })
                .toList();
    }
}
