package io.cleave.engine.search.run;

import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Some shards of one collection, which one node searches as one.
 *
 * @param filters of the aliases that the collection was reached through
 * @param slots in the order of their ranks
 * @param hold names the readers to use, if not the newest
 */
public record Part(
        String collectionId,
        List<Map<String, Object>> filters,
        List<Slot> slots,
        @Nullable String hold) {
    /** The shards of the cluster at a position among several have ranks from that multiple of this on. */
    public static final int RANKS_OF_A_CLUSTER = 1 << 20;

    public static final Codec<Part> CODEC = new Codec<>(
            (out, part) -> out.writeString(part.collectionId)
                    .writeList(part.filters, (_, filter) -> out.writeBytes(Json.write(json -> json.writePOJO(filter))))
                    .writeList(
                            part.slots,
                            (_, slot) -> out.writeNumber(slot.shard)
                                    .writeNumber(slot.rank)
                                    .writeDouble(slot.share))
                    .writeOptional(part.hold, WireWriter::writeString),
            in -> new Part(
                    in.readString(),
                    in.readList(_ -> Json.readObject(in.readBytes())),
                    in.readList(_ -> new Slot(in.readIntNumber(), in.readIntNumber(), in.readDouble())),
                    in.readOptional(WireReader::readString)));

    /**
     * A shard in a search.
     *
     * @param share its size among all the shards of the search, judged by their ranges
     */
    public record Slot(int shard, int rank, double share) {}

    public Part heldAs(String id) {
        return new Part(collectionId, filters, slots, id);
    }

    public double share() {
        double sum = 0;
        for (Slot slot : slots) {
            sum += slot.share;
        }
        return sum;
    }

    /** Those of its slots, which ascend. */
    int[] ranks() {
        int[] ranks = new int[slots.size()];
        Arrays.setAll(ranks, slot -> slots.get(slot).rank());
        return ranks;
    }
}
