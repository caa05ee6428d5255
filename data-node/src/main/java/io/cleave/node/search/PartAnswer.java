package io.cleave.node.search;

import io.cleave.node.hit.Hit;
import io.cleave.node.wire.Codec;
import io.cleave.node.wire.WireReader;
import io.cleave.node.wire.WireWriter;
import java.util.List;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * What one part found.
 *
 * @param matches exact, or else above the number that was asked to be counted
 * @param hold names the readers for a fetch, if some hits need one
 */
record PartAnswer(
        long matches,
        float maxScore,
        List<Hit> hits,
        BytesRef aggregations,
        @Nullable String hold) {
    static final Codec<PartAnswer> CODEC = new Codec<>(
            (out, answer) -> out.writeNumber(answer.matches)
                    .writeInt(Float.floatToIntBits(answer.maxScore))
                    .writeList(answer.hits, Hit.CODEC::write)
                    .writeBytes(answer.aggregations)
                    .writeOptional(answer.hold, WireWriter::writeString),
            in -> new PartAnswer(
                    in.readNumber(),
                    Float.intBitsToFloat(in.readInt()),
                    in.readList(Hit.CODEC::read),
                    in.readBytes(),
                    in.readOptional(WireReader::readString)));
}
