package io.cleave.node.coordination.search;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.aggregation.Aggregations;
import io.cleave.engine.search.hit.Hit;
import io.cleave.engine.search.segment.Statistics;
import io.cleave.engine.support.wire.Codec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node is asked to do with each of its parts.
 *
 * @param cluster what the caller calls this cluster; empty if the caller is in it
 * @param statistics to score with instead of each shard's own
 * @param hits in a query, the one to go on after, if any; in a fetch, those to fetch
 * @param speculates whether a query fetches the hits that are likely to win
 */
public record PartTask(
        SearchRequest request,
        long now,
        String cluster,
        @Nullable Statistics statistics,
        List<Hit> hits,
        boolean speculates) {
    public static final Codec<PartTask> CODEC = new Codec<>(
            (out, task) -> {
                SearchRequest.CODEC.write(out, task.request);
                out.writeNumber(task.now)
                        .writeString(task.cluster)
                        .writeOptional(task.statistics, Statistics.CODEC::write)
                        .writeList(task.hits, Hit.CODEC::write)
                        .writeBoolean(task.speculates);
            },
            in -> new PartTask(
                    SearchRequest.CODEC.read(in),
                    in.readNumber(),
                    in.readString(),
                    in.readOptional(Statistics.CODEC::read),
                    in.readList(Hit.CODEC::read),
                    in.readBoolean()));

    PartTask with(List<Hit> hits, boolean speculates) {
        return new PartTask(request, now, cluster, statistics, hits, speculates);
    }

    PartTask asking(SearchRequest other) {
        return new PartTask(other, now, cluster, statistics, hits, speculates);
    }

    PartTask scoringWith(Statistics shared) {
        return new PartTask(request, now, cluster, shared, hits, speculates);
    }

    /** For one of several clusters, which cannot know which of its hits come before the page. */
    public PartTask shareOf(String name) {
        return new PartTask(request.fromTheStart(), now, name, statistics, hits, speculates);
    }

    /** A collection's name as the caller knows it. */
    String nameOf(String collection) {
        return cluster.isEmpty() ? collection : cluster + ":" + collection;
    }

    /** The later pages of a scroll have none. */
    Aggregations aggregations(List<Mapping> covered) {
        return Aggregations.parse(hits.isEmpty() ? request.aggregations() : null, covered, now);
    }
}
