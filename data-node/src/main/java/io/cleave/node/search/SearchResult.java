package io.cleave.node.search;

import static java.util.Objects.requireNonNull;

import io.cleave.node.aggregation.Aggregations;
import io.cleave.node.aggregation.Rendering;
import io.cleave.node.hit.Hit;
import io.cleave.node.wire.WireReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** The answers of a search's parts, merged as they arrive. */
public final class SearchResult {
    private final SearchRequest request;
    private final Aggregations.@Nullable Results aggregations;
    private final List<Placed> held = new ArrayList<>();
    private List<Hit> hits = List.of();
    private long matches;
    private float maxScore = Float.NaN;
    private int shards;
    private int parts;

    SearchResult(SearchRequest request, Aggregations.@Nullable Results aggregations) {
        this.request = request;
        this.aggregations = aggregations;
    }

    void add(Placed placed, PartAnswer answer) {
        parts++;
        shards += placed.part().slots().size();
        matches += answer.matches();
        maxScore = Float.isNaN(maxScore) || answer.maxScore() > maxScore ? answer.maxScore() : maxScore;
        hits = request.order().merge(hits, answer.hits(), request.window(), request.collapse() != null);
        if (aggregations != null) {
            aggregations.merge(new WireReader(answer.aggregations()));
        }
        if (answer.hold() != null) {
            held.add(new Placed(placed.node(), placed.part().heldAs(answer.hold())));
        }
    }

    /** The hits that were asked for. It may be changed, to put fetched hits in place of those that were not. */
    List<Hit> page() {
        return hits.subList(Math.min(request.from(), hits.size()), hits.size());
    }

    List<Placed> held() {
        return held;
    }

    public long matches() {
        return matches;
    }

    /** The later pages of a scroll report the total of its first. */
    void setMatches(long matches) {
        this.matches = matches;
    }

    public int expectedBytes() {
        return (aggregations == null ? 256 : 4096)
                + page().stream()
                        .mapToInt(hit -> requireNonNull(hit.json()).length + 1)
                        .sum();
    }

    public void writeShards(JsonGenerator json) {
        writeShards(json, shards);
    }

    public static void writeShards(JsonGenerator json, int shards) {
        json.writeObjectPropertyStart("_shards")
                .writeNumberProperty("total", shards)
                .writeNumberProperty("successful", shards)
                .writeNumberProperty("skipped", 0)
                .writeNumberProperty("failed", 0)
                .writeEndObject();
    }

    /** Writes the properties of the answer. */
    public void write(JsonGenerator json, Style style) {
        json.writeNumberProperty("took", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - style.startNanos()))
                .writeBooleanProperty("timed_out", false);
        writeShards(json);
        json.writeObjectPropertyStart("hits");
        Hit.writeTotal(json, matches, request.countUpTo(), style.totalAsNumber());
        Hit.writeAll(json, maxScore, page());
        json.writeEndObject();
        if (aggregations != null && parts > 0) {
            json.writeObjectPropertyStart("aggregations");
            aggregations.render(new Rendering(json, style.typedKeys(), style.totalAsNumber(), parts == 1));
            json.writeEndObject();
        }
    }

    /** How an answer is written: {@code typed_keys} and {@code rest_total_hits_as_int}. */
    public record Style(boolean typedKeys, boolean totalAsNumber, long startNanos) {}
}
