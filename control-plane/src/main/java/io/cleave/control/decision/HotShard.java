package io.cleave.control.decision;

import io.cleave.control.placement.PlanInput;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.control.placement.ShardSizes;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.hash.HashRange;
import io.cleave.model.load.Effort;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.util.Map;
import java.util.Optional;

/** A shard that is too busy for moving it to help, and what would. */
record HotShard(DocumentCollection collection, Shard shard, PlanInput survey, double meanMicros, int nodes) {
    /** A core with more than this share of a node's mean load is too coarse for the nodes to be levelled. */
    private static final double COARSE = 0.4;

    /** A remedy leaves cores with about this share. */
    private static final double FINE = 0.3;

    /** One tenant is the load if it has this share of it. */
    private static final double DOMINANT = 0.6;

    private static final int MOST_PIECES = 32;

    /** Replicas are added to every shard of the collection, which costs its whole size each time. */
    private static final int MOST_ADDED_REPLICAS = 2;

    sealed interface Remedy {
        record Split(int pieces) implements Remedy {}

        record Replicate(int more) implements Remedy {}

        record None(String reason) implements Remedy {}
    }

    Effort effort() {
        return survey.usage().load().of(collection, shard);
    }

    /** The load of its busiest core. */
    long coreMicros() {
        return effort().microsOn(shard.copies().size(), true);
    }

    boolean isCoarse() {
        return coreMicros() > COARSE * meanMicros;
    }

    /** The routing value that makes most of its load, if one does. */
    Optional<String> tenant() {
        return survey.usage().load().tenantsOf(collection, shard).entrySet().stream()
                .filter(tenant -> tenant.getValue() > DOMINANT * (double) effort().micros())
                .map(Map.Entry::getKey)
                .findAny();
    }

    Remedy remedy(Reliefs reliefs) {
        int copies = shard.copies().size();
        boolean searched = effort().searchMicros() / copies > effort().primaryMicros();
        int room = CollectionSettings.AUTO_EXPAND.in(collection.definition()).isPresent()
                ? 0
                : Math.min(nodes - copies, MOST_ADDED_REPLICAS - reliefs.addedReplicas());
        if (searched && room > 0) {
            return new Remedy.Replicate(Math.clamp(
                    (long) Math.ceil((double) effort().searchMicros() / (FINE * meanMicros)) - copies, 1, room));
        }
        String tenant = tenant().orElse(null);
        if (tenant != null && collection.definition().needsWholeRoutingValues()) {
            return new Remedy.None(
                    "the routing value [%s] makes its load, and a join field keeps that whole".formatted(tenant));
        }
        if (tenant != null && searched && !fillsHalf(tenant)) {
            return new Remedy.None("searches of the small tenant [%s] make its load, and each would go to every piece"
                    .formatted(tenant));
        }
        int most = Math.min(
                Math.min(nodes, MOST_PIECES),
                DocumentCollection.MAX_SHARDS - collection.owners().size() + 1);
        return most < 2
                ? new Remedy.None("there is no room for another shard")
                : new Remedy.Split(Math.clamp((long) Math.ceil((double) coreMicros() / (FINE * meanMicros)), 2, most));
    }

    private boolean fillsHalf(String tenant) {
        ShardSizes sizes = new ShardSizes(survey, collection);
        return 2 * sizes.in(HashRange.ofRouting(tenant).intersection(shard.range())) > sizes.in(shard.range());
    }

    /** For the history of operations. */
    String describe() {
        return "%s keeps %.2f processors busy%s"
                .formatted(
                        ShardNumbers.describe(collection, shard.id()),
                        survey.usage().load().processors((double) effort().micros()),
                        tenant().map(", mostly for the routing value [%s]"::formatted)
                                .orElse(""));
    }
}
