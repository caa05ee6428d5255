package io.cleave.engine.search.run;

import io.cleave.engine.support.wire.Codec;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/**
 * How an answer came about.
 *
 * @param shards that were searched or skipped
 * @param parts that were aggregated apart
 * @param reductions of a full batch, before the final one
 * @param terminated whether a part had more matches than {@code terminate_after} let it look at
 */
public record SearchSummary(int shards, int skipped, int parts, int reductions, boolean timedOut, boolean terminated) {
    public static final SearchSummary NONE = new SearchSummary(0, 0, 0, 0, false);
    static final SearchSummary REDUCTION = new SearchSummary(0, 0, 0, 1, false);
    public static final SearchSummary TIMEOUT = new SearchSummary(0, 0, 0, 0, true);
    static final SearchSummary TERMINATION = new SearchSummary(0, 0, 0, 0, false, true);

    static final Codec<SearchSummary> CODEC = new Codec<>(
            (out, tally) -> out.writeNumber(tally.shards)
                    .writeNumber(tally.skipped)
                    .writeNumber(tally.parts)
                    .writeNumber(tally.reductions)
                    .writeBoolean(tally.timedOut)
                    .writeBoolean(tally.terminated),
            in -> new SearchSummary(
                    in.readIntNumber(),
                    in.readIntNumber(),
                    in.readIntNumber(),
                    in.readIntNumber(),
                    in.readBoolean(),
                    in.readBoolean()));

    public SearchSummary(int shards, int skipped, int parts, int reductions, boolean timedOut) {
        this(shards, skipped, parts, reductions, timedOut, false);
    }

    SearchSummary plus(SearchSummary other) {
        return new SearchSummary(
                shards + other.shards,
                skipped + other.skipped,
                parts + other.parts,
                reductions + other.reductions,
                timedOut || other.timedOut,
                terminated || other.terminated);
    }

    SearchSummary withoutSkips() {
        return new SearchSummary(shards, 0, parts, reductions, timedOut, terminated);
    }

    /** Writes {@code _shards}. */
    public void write(JsonGenerator json, List<ShardFailure> failures) {
        json.writeObjectPropertyStart("_shards")
                .writeNumberProperty("total", shards + failures.size())
                .writeNumberProperty("successful", shards)
                .writeNumberProperty("skipped", skipped)
                .writeNumberProperty("failed", failures.size());
        if (!failures.isEmpty()) {
            json.writeArrayPropertyStart("failures");
            failures.stream().limit(ShardFailure.MOST_SHOWN).forEach(failure -> failure.write(json));
            json.writeEndArray();
        }
        json.writeEndObject();
    }
}
