package io.cleave.node.search;

import io.cleave.node.wire.Codec;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/**
 * How an answer came about.
 *
 * @param shards that were searched or skipped
 * @param parts that were aggregated apart
 * @param reductions of a full batch, before the final one
 */
public record Tally(int shards, int skipped, int parts, int reductions, boolean timedOut) {
    static final Tally NONE = new Tally(0, 0, 0, 0, false);
    static final Tally REDUCTION = new Tally(0, 0, 0, 1, false);
    static final Tally TIMEOUT = new Tally(0, 0, 0, 0, true);
    static final Codec<Tally> CODEC = new Codec<>(
            (out, tally) -> out.writeNumber(tally.shards)
                    .writeNumber(tally.skipped)
                    .writeNumber(tally.parts)
                    .writeNumber(tally.reductions)
                    .writeBoolean(tally.timedOut),
            in -> new Tally(
                    in.readIntNumber(), in.readIntNumber(), in.readIntNumber(), in.readIntNumber(), in.readBoolean()));

    Tally plus(Tally other) {
        return new Tally(
                shards + other.shards,
                skipped + other.skipped,
                parts + other.parts,
                reductions + other.reductions,
                timedOut || other.timedOut);
    }

    Tally withoutSkips() {
        return new Tally(shards, 0, parts, reductions, timedOut);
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
