package io.cleave.engine.search.run;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.script.ScriptDeadline;
import io.cleave.engine.search.aggregation.tree.Rendering;
import io.cleave.engine.search.hit.Hit;
import io.cleave.engine.search.hit.Rescoring;
import io.cleave.engine.search.suggest.Suggestions;
import io.cleave.engine.search.term.TermCounts;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import tools.jackson.core.JsonGenerator;

/** The answer to a search. */
public final class SearchResult {
    private final SearchRequest request;
    private final Reduction found;
    private List<ShardFailure> failures;
    private long matches;
    private List<Suggestions.Answer> suggestions = List.of();
    private Consumer<JsonGenerator> clusters = _ -> {};
    private BooleanSupplier hasTime = () -> true;
    private Executor renderer = Runnable::run;

    public SearchResult(SearchRequest request, Reduction found, List<ShardFailure> failures) {
        this.request = request;
        this.found = found;
        this.failures = failures;
        matches = Math.min(
                found.matches(),
                request.extras().mostMatches() == Integer.MAX_VALUE
                        ? Long.MAX_VALUE
                        : request.extras().mostMatches());
        // The hits of whole clusters come rescored.
        if (!request.extras().rescoring().isEmpty() && found.hits().stream().anyMatch(hit -> hit.json() == null)) {
            found.rerank(hits -> request.extras().rescoring().apply(hits).stream()
                    .limit((long) request.from() + request.size())
                    .toList());
        }
    }

    Remarks remarks() {
        return found.remarks();
    }

    /** What the search's probe has counted. */
    public TermCounts terms() {
        return found.remarks().terms();
    }

    void suggest(List<Suggestions.Answer> answers) {
        suggestions = answers;
    }

    /** Writes {@code terminated_early}, if the search could have. */
    public void writeTermination(JsonGenerator json) {
        if (request.extras().terminateAfter() > 0) {
            json.writeBooleanProperty(
                    "terminated_early",
                    found.tally().terminated()
                            || found.matches() > request.extras().terminateAfter());
        }
    }

    void writeHits(JsonGenerator json, boolean totalAsNumber) {
        json.writeObjectPropertyStart("hits");
        Hit.writeTotal(json, matches, request.countUpTo(), totalAsNumber);
        Hit.writeAll(
                json,
                found.maxScore(),
                totalAsNumber && !request.extras().groupHits().isEmpty()
                        ? page().stream().map(GroupHits::withTotalsAsNumbers).toList()
                        : page());
        json.writeEndObject();
    }

    /** The hits that were asked for. It may be changed, to put fetched hits in place of those that were not. */
    public List<Hit> page() {
        List<Hit> hits = found.hits();
        return hits.subList(Math.min(request.from(), hits.size()), (int)
                Math.min((long) request.from() + request.size(), hits.size()));
    }

    /** The JSON of each hit of the page. */
    public List<BytesRef> fetched() {
        return page().stream().map(hit -> requireNonNull(hit.json())).toList();
    }

    /** Makes it show whatever a side search has missed. */
    void restOn(SearchResult side) {
        if (side.found.tally().timedOut()) {
            found.noteTimeout();
        }
        failures = Stream.concat(failures.stream(), side.failures.stream())
                .distinct()
                .toList();
    }

    /** Whether every shard answered, and in time. */
    public boolean isComplete() {
        return failures.isEmpty() && !found.tally().timedOut();
    }

    public long matches() {
        return matches;
    }

    /** The later pages of a scroll report the total of its first. */
    public void setMatches(long matches) {
        this.matches = matches;
    }

    /** Bounds the scripts that run while the answer is written. {@code hasTime} throws if the search was cancelled. */
    public SearchResult finishingWhile(BooleanSupplier hasTime) {
        this.hasTime = hasTime;
        return this;
    }

    /** Sets what lets the aggregations be written. It must do so on the calling thread. */
    public SearchResult renderingOn(Executor renderer) {
        this.renderer = renderer;
        return this;
    }

    /** Sets what writes {@code _clusters}. */
    public void describeClusters(Consumer<JsonGenerator> writer) {
        clusters = writer;
    }

    /** This answer as one cluster's share of a wider one. */
    public ClusterFindings asShare() {
        if (!request.extras().rescoring().isEmpty()) {
            found.rerank(hits -> hits.stream().map(Rescoring::settled).toList());
        }
        return new ClusterFindings(found.finish(List.of()), found.aggregations().fields(), failures);
    }

    public int expectedBytes() {
        long bytes = found.aggregations().isEmpty() ? 512 : 4096;
        for (Hit hit : page()) {
            bytes += requireNonNull(hit.json()).length + 1;
        }
        return Math.clamp(bytes, 0, Integer.MAX_VALUE);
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
        writeTermination(json);
        writeShards(json);
        writeHits(json, style.totalAsNumber());
        if (!suggestions.isEmpty()) {
            json.writeObjectPropertyStart("suggest");
            suggestions.forEach(answer -> json.writePOJOProperty(
                    style.typedKeys() ? answer.type() + "#" + answer.name() : answer.name(), answer.entries()));
            json.writeEndObject();
        }
        if (request.extras().profile()) {
            json.writeObjectPropertyStart("profile").writeArrayPropertyStart("shards");
            found.remarks().profiles().forEach(profile -> profile.write(json));
            json.writeEndArray().writeEndObject();
        }
        if (!found.aggregations().isEmpty() && tally.shards() > 0) {
            json.writeObjectPropertyStart("aggregations");
            renderer.execute(() -> ScriptDeadline.watching(
                            hasTime, () -> found.buckets().reduce(tally.parts() <= 1))
                    .render(new Rendering(json, style.typedKeys(), style.totalAsNumber())));
            json.writeEndObject();
        }
    }

    /** How an answer is written: {@code typed_keys} and {@code rest_total_hits_as_int}. */
    public record Style(boolean typedKeys, boolean totalAsNumber, long startNanos) {}
}
