package io.cleave.control.placement;

import io.cleave.model.hash.HashRange;
import io.cleave.model.hash.HashSpread;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.util.ArrayList;
import java.util.List;

/** Estimates the load of any range of a collection: its busy tenants' where they are, and the rest where the bytes are. */
final class LoadSpread {
    private LoadSpread() {}

    static HashSpread of(PlanInput survey, DocumentCollection collection) {
        return new HashSpread(
                collection.owners().stream()
                        .map(shard -> part(survey, collection, shard))
                        .toList(),
                !collection.definition().needsWholeRoutingValues());
    }

    private static HashSpread.Part part(PlanInput survey, DocumentCollection collection, Shard shard) {
        MeasuredLoad load = survey.usage().load();
        long micros = load.of(collection, shard).micros();
        List<HashSpread.Weighted> weights = new ArrayList<>();
        load.tenantsOf(collection, shard)
                .forEach((routing, own) -> weights.add(new HashSpread.Weighted(HashRange.hash(routing), own)));
        double rest = Math.max(
                0,
                (double) micros
                        - weights.stream()
                                .mapToDouble(HashSpread.Weighted::weight)
                                .sum());
        List<Integer> byBytes = survey.usage().hashQuantiles(shard.primary(), collection.coreOf(shard));
        HashRange range = shard.range();
        List<Integer> others = byBytes.isEmpty()
                ? range.split(Math.clamp((long) range.max() - range.min() + 1, 1, HashSpread.QUANTILES)).stream()
                        .map(HashRange::max)
                        .toList()
                : byBytes;
        others.forEach(hash -> weights.add(new HashSpread.Weighted(hash, rest / others.size())));
        return new HashSpread.Part(range, micros, HashSpread.quantilesOf(weights));
    }
}
