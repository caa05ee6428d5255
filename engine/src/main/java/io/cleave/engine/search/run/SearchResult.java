package io.cleave.engine.search.run;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.aggregation.tree.Rendering;
import io.cleave.engine.search.hit.Hit;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import tools.jackson.core.JsonGenerator;

/** The answer to a search. */
public final class SearchResult {
    private final SearchRequest request;
    private final Reduction found;
    private final List<ShardFailure> failures;
    private long matches;
    private Consumer<JsonGenerator> clusters = _ -> {};

    public SearchResult(SearchRequest request, Reduction found, List<ShardFailure> failures) {
        this.request = request;
        this.found = found;
        this.failures = failures;
        matches = found.matches();
    }

    /** The hits that were asked for. It may be changed, to put fetched hits in place of those that were not. */
    public List<Hit> page() {
        List<Hit> hits = found.hits();
        return hits.subList(Math.min(request.from(), hits.size()), hits.size());
    }

    public long matches() {
        return matches;
    }

    /** The later pages of a scroll report the total of its first. */
    public void setMatches(long matches) {
        this.matches = matches;
    }

    /** Sets what writes {@code _clusters}. */
    public void describeClusters(Consumer<JsonGenerator> writer) {
        clusters = writer;
    }

    /** This answer as one cluster's share of a wider one. */
    public ClusterFindings asShare() {
        return new ClusterFindings(found.finish(List.of()), found.aggregations().fields(), failures);
    }

    public int expectedBytes() {
        return Math.clamp(
                (found.aggregations().isEmpty() ? 512 : 4096)
                        + page().stream()
                                .mapToLong(hit -> requireNonNull(hit.json()).length + 1)
                                .sum(),
                0,
                Integer.MAX_VALUE);
    }

    /** Writes {@code _shards}, and {@code _clusters} if there were several. */
    public void writeShards(JsonGenerator json) {
        found.tally().write(json, failures);
        clusters.accept(json);
    }

    public static void writeShards(JsonGenerator json, int shards) {
        new SearchSummary(shards, 0, 0, 0, false).write(json, List.of());
    }

    /** Writes the properties of the answer. */
    public void write(JsonGenerator json, Style style) {
        SearchSummary tally = found.tally();
        json.writeNumberProperty("took", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - style.startNanos()))
                .writeBooleanProperty("timed_out", tally.timedOut());
        if (tally.reductions() > 0) {
            json.writeNumberProperty("num_reduce_phases", tally.reductions() + 1);
        }
        writeShards(json);
        json.writeObjectPropertyStart("hits");
        Hit.writeTotal(json, matches, request.countUpTo(), style.totalAsNumber());
        Hit.writeAll(json, found.maxScore(), page());
        json.writeEndObject();
        if (!found.aggregations().isEmpty() && tally.shards() > 0) {
            json.writeObjectPropertyStart("aggregations");
            found.buckets()
                    .reduce(tally.parts() <= 1)
                    .render(new Rendering(json, style.typedKeys(), style.totalAsNumber()));
            json.writeEndObject();
        }
    }

    /** How an answer is written: {@code typed_keys} and {@code rest_total_hits_as_int}. */
    public record Style(boolean typedKeys, boolean totalAsNumber, long startNanos) {}
}
