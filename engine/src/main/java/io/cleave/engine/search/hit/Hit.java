package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/**
 * A document among the best.
 *
 * @param keys one for each criterion of the order
 * @param score NaN if it was not computed
 * @param group the value that it was collapsed on
 * @param json the hit as the answer shows it, once it has been fetched
 */
public record Hit(
        long place,
        List<@Nullable Object> keys,
        float score,
        @Nullable Object group,
        @Nullable BytesRef json) {
    private static final int OWN_BYTES = 128;
    private static final int KEY_BYTES = 32;

    public static final Codec<Hit> CODEC = new Codec<>(
            (out, hit) -> {
                out.writeNumber(hit.place).writeNumber(hit.keys.size());
                hit.keys.forEach(key -> Keys.write(out, key));
                Keys.write(out.writeInt(Float.floatToIntBits(hit.score)), hit.group);
                out.writeOptional(hit.json, WireWriter::writeBytes);
            },
            in -> {
                long place = in.readNumber();
                int count = in.readIntNumber();
                // The message has been charged, but as objects its hits take several times as much.
                MemoryAccount.current().charge(OWN_BYTES + (long) KEY_BYTES * count);
                List<@Nullable Object> keys = new ArrayList<>(count);
                for (int left = count; left > 0; left--) {
                    keys.add(Keys.read(in));
                }
                return new Hit(
                        place,
                        keys,
                        Float.intBitsToFloat(in.readInt()),
                        Keys.read(in),
                        in.readOptional(WireReader::readBytes));
            });

    /** About the memory that it holds. */
    public long bytes() {
        long bytes = (long) OWN_BYTES
                + (json == null ? 0 : json.length)
                + (group instanceof BytesRef term ? term.length : 0);
        for (Object key : keys) {
            bytes += KEY_BYTES + (key instanceof BytesRef term ? term.length : 0);
        }
        return bytes;
    }

    public static long bytes(List<Hit> hits) {
        long bytes = 0;
        for (Hit hit : hits) {
            bytes += hit.bytes();
        }
        return bytes;
    }

    public Hit withJson(@Nullable BytesRef json) {
        return new Hit(place, keys, score, group, json);
    }

    Hit withScore(float score) {
        return new Hit(place, keys, score, group, json);
    }

    /** Writes {@code max_score} and {@code hits} for hits that have been fetched. */
    public static void writeAll(JsonGenerator json, float maxScore, List<Hit> hits) {
        writeScore(json.writeName("max_score"), maxScore);
        json.writeArrayPropertyStart("hits");
        hits.forEach(hit -> Json.writeRaw(json, requireNonNull(hit.json)));
        json.writeEndArray();
    }

    static void writeScore(JsonGenerator json, float score) {
        if (Float.isNaN(score)) {
            json.writeNull();
        } else {
            json.writeNumber(score);
        }
    }

    /** The rank of its shard. */
    public int rank() {
        return (int) (place >> Integer.SIZE);
    }

    /** Writes {@code total} for matches that were counted up to a limit, which is negative if they were not counted. */
    public static void writeTotal(JsonGenerator json, long matches, int limit, boolean asNumber) {
        if (asNumber) {
            json.writeNumberProperty("total", limit < 0 ? -1 : matches);
        } else if (limit >= 0) {
            boolean capped = limit < Integer.MAX_VALUE && matches > limit;
            json.writeObjectPropertyStart("total")
                    .writeNumberProperty("value", capped ? limit : matches)
                    .writeStringProperty("relation", capped ? "gte" : "eq")
                    .writeEndObject();
        }
    }
}
