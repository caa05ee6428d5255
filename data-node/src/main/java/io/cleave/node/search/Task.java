package io.cleave.node.search;

import io.cleave.node.hit.Hit;
import io.cleave.node.segment.Statistics;
import io.cleave.node.wire.Codec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node is asked to do with each of its parts.
 *
 * @param statistics to score with instead of each shard's own
 * @param hits in a query, the one to go on after, if any; in a fetch, those to fetch
 * @param speculates whether a query fetches the hits that are likely to win
 */
record Task(SearchRequest request, long now, @Nullable Statistics statistics, List<Hit> hits, boolean speculates) {
    static final Codec<Task> CODEC = new Codec<>(
            (out, task) -> {
                SearchRequest.CODEC.write(out, task.request);
                out.writeNumber(task.now)
                        .writeOptional(task.statistics, Statistics.CODEC::write)
                        .writeList(task.hits, Hit.CODEC::write)
                        .writeBoolean(task.speculates);
            },
            in -> new Task(
                    SearchRequest.CODEC.read(in),
                    in.readNumber(),
                    in.readOptional(Statistics.CODEC::read),
                    in.readList(Hit.CODEC::read),
                    in.readBoolean()));

    Task with(List<Hit> hits, boolean speculates) {
        return new Task(request, now, statistics, hits, speculates);
    }
}
