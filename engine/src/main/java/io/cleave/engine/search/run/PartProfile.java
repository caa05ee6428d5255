package io.cleave.engine.search.run;

import com.google.common.collect.ImmutableMap;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.sandbox.search.QueryProfilerIndexSearcher;
import org.apache.lucene.sandbox.search.QueryProfilerResult;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import tools.jackson.core.JsonGenerator;

/**
 * Where the time of a search went on one shard. Timing every call slows a query down many times, so the query is run once more for it.
 *
 * @param node empty until the coordinator has heard from it
 * @param searches JSON
 */
public record PartProfile(String node, String index, int shard, BytesRef searches) {
    static final Codec<PartProfile> CODEC = new Codec<>(
            (out, profile) -> out.writeString(profile.node)
                    .writeString(profile.index)
                    .writeNumber(profile.shard)
                    .writeBytes(profile.searches),
            in -> new PartProfile(in.readString(), in.readString(), in.readIntNumber(), in.readBytes()));

    /** One for each core of a part. The cores took {@code partNanos} together for the search itself. */
    static List<PartProfile> of(Query query, int hits, long partNanos, Part part, QueryContext context, Searcher whole)
            throws IOException {
        List<PartProfile> profiles = new ArrayList<>();
        for (IndexReader core : whole.view().searched()) {
            QueryProfilerIndexSearcher searcher = new QueryProfilerIndexSearcher(core);
            searcher.setQueryCache(null);
            searcher.setSimilarity(context.mapping().similarity());
            searcher.setTimeout(() -> !whole.hasTime());
            var _ = searcher.search(query, Math.max(1, hits));
            Object search = ImmutableMap.of(
                    "query",
                            searcher.getProfileResult().stream()
                                    .map(PartProfile::describe)
                                    .toList(),
                    "rewrite_time", searcher.getRewriteTime(),
                    "collector",
                            List.of(ImmutableMap.of(
                                    "name", "PartSearch", "reason", "search_query_phase", "time_in_nanos", partNanos)));
            profiles.add(new PartProfile(
                    "",
                    context.index(),
                    part.slots().get(profiles.size()).shard(),
                    Json.write(out -> out.writePOJO(List.of(search)))));
        }
        return profiles;
    }

    private static Map<String, Object> describe(QueryProfilerResult query) {
        MemoryAccount.current().charge(2048 + 2L * query.getDescription().length());
        Map<String, Long> breakdown = new TreeMap<>();
        Stream.concat(
                        Stream.of(query.getTimeBreakdown()),
                        query.getAggregatedQueryLeafBreakdowns().stream().map(leaves -> leaves.getTimeBreakdown()))
                .forEach(times -> times.forEach((name, value) ->
                        breakdown.merge(name.replaceFirst("^count", "count_weight"), value, Long::sum)));
        for (String step : List.of(
                "advance",
                "build_scorer",
                "compute_max_score",
                "count_weight",
                "into_bit_set",
                "match",
                "next_doc",
                "score",
                "set_min_competitive_score",
                "shallow_advance")) {
            breakdown.putIfAbsent(step, 0L);
            breakdown.putIfAbsent(step + "_count", 0L);
        }
        return ImmutableMap.of(
                "type",
                query.getQueryName(),
                "description",
                query.getDescription(),
                "time_in_nanos",
                query.getTotalTime(),
                "breakdown",
                breakdown,
                "children",
                query.getProfiledChildren().stream().map(PartProfile::describe).toList());
    }

    PartProfile from(String other) {
        return new PartProfile(other, index, shard, searches);
    }

    void write(JsonGenerator json) {
        int colon = index.indexOf(':');
        json.writeStartObject()
                .writeStringProperty("id", "[%s][%s][%d]".formatted(node, index, shard))
                .writeStringProperty("node_id", node)
                .writeNumberProperty("shard_id", shard)
                .writeStringProperty("index", index.substring(colon + 1))
                .writeStringProperty("cluster", colon < 0 ? "(local)" : index.substring(0, colon));
        Json.writeRaw(json.writeName("searches"), searches);
        json.writePOJOProperty("aggregations", List.of()).writeEndObject();
    }
}
