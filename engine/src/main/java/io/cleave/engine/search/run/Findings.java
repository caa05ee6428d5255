package io.cleave.engine.search.run;

import io.cleave.engine.search.hit.Hit;
import io.cleave.engine.support.wire.Codec;
import java.util.List;
import org.apache.lucene.util.BytesRef;

/**
 * What a part, a node or a cluster found, in a form that merges with what the others did.
 *
 * @param matches exact, or else above the number that was asked to be counted
 * @param aggregations empty if nothing was aggregated
 * @param held the parts whose readers are kept, since some of their hits need a fetch
 */
public record Findings(
        SearchSummary tally,
        long matches,
        float maxScore,
        List<Hit> hits,
        BytesRef aggregations,
        List<Part> held,
        Remarks remarks) {
    public static final Codec<Findings> CODEC = new Codec<>(
            (out, found) -> {
                SearchSummary.CODEC.write(out, found.tally);
                out.writeNumber(found.matches)
                        .writeInt(Float.floatToIntBits(found.maxScore))
                        .writeList(found.hits, Hit.CODEC::write)
                        .writeBytes(found.aggregations)
                        .writeList(found.held, Part.CODEC::write);
                Remarks.CODEC.write(out, found.remarks);
            },
            in -> new Findings(
                    SearchSummary.CODEC.read(in),
                    in.readNumber(),
                    Float.intBitsToFloat(in.readInt()),
                    in.readList(Hit.CODEC::read),
                    in.readBytes(),
                    in.readList(Part.CODEC::read),
                    Remarks.CODEC.read(in)));

    public static Findings none(SearchSummary tally) {
        return new Findings(tally, 0, Float.NaN, List.of(), new BytesRef(), List.of(), Remarks.NONE);
    }

    /** About the memory that they hold. */
    public long bytes() {
        return Hit.bytes(hits) + aggregations.bytes.length + remarks.bytes();
    }

    public Findings counting(SearchSummary more) {
        return new Findings(tally.plus(more), matches, maxScore, hits, aggregations, held, remarks);
    }

    /** The same, with the node in any profiles. */
    public Findings from(String node) {
        return remarks.profiles().isEmpty()
                ? this
                : with(new Remarks(
                        remarks.terms(),
                        remarks.leads(),
                        remarks.profiles().stream()
                                .map(profile -> profile.from(node))
                                .toList()));
    }

    Findings with(Remarks other) {
        return new Findings(tally, matches, maxScore, hits, aggregations, held, other);
    }
}
