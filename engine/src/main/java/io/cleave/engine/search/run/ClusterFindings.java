package io.cleave.engine.search.run;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.aggregation.tree.AggregatedField;
import io.cleave.engine.support.wire.Codec;
import java.util.List;

/** What one of several clusters found, with every hit fetched. It holds nothing of that cluster's layout. */
public final class ClusterFindings {
    public static final Codec<ClusterFindings> CODEC = new Codec<>(
            (out, all) -> {
                Findings.CODEC.write(out, all.found);
                out.writeList(all.fields, AggregatedField.CODEC::write)
                        .writeList(all.failures, ShardFailure.CODEC::write);
            },
            in -> new ClusterFindings(
                    Findings.CODEC.read(in),
                    in.readList(AggregatedField.CODEC::read),
                    in.readList(ShardFailure.CODEC::read)));

    private final Findings found;
    private final List<AggregatedField> fields;
    private final List<ShardFailure> failures;

    ClusterFindings(Findings found, List<AggregatedField> fields, List<ShardFailure> failures) {
        this.found = found;
        this.fields = fields;
        this.failures = failures;
    }

    public SearchSummary tally() {
        return found.tally();
    }

    public List<ShardFailure> failures() {
        return failures;
    }

    /** The answer to a task, from the findings for each cluster's share of it. */
    public static SearchResult combine(PartTask task, List<ClusterFindings> clusters) {
        List<Mapping> mappings = clusters.stream()
                .flatMap(cluster -> cluster.fields.stream())
                .distinct()
                .map(AggregatedField::mapping)
                .toList();
        Reduction reduction = new Reduction(task.request(), task.aggregations(mappings), Integer.MAX_VALUE);
        clusters.forEach(cluster -> reduction.add(cluster.found));
        return new SearchResult(
                task.request(),
                reduction,
                clusters.stream().flatMap(cluster -> cluster.failures.stream()).toList());
    }
}
