package io.cleave.engine.schema.format;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.vector.Notation;
import io.cleave.engine.schema.vector.Vector;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.apache.lucene.document.KnnByteVectorField;
import org.apache.lucene.document.KnnFloatVectorField;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each vector once. The stored source has {@code null} in its place, and is followed by a list of those <em>gaps</em>, which
 * are filled from the index when the source is read.
 */
public final class SourceVectors {
    private static final byte FORMAT = 1;
    private static final byte[] GAP = "null".getBytes(StandardCharsets.UTF_8);

    /** Where a source has a vector, in bytes, and how it is written there. */
    public record Place(int start, int end, Notation notation) {}

    private sealed interface Placed permits PlacedFloats, PlacedBytes {
        @Nullable
        Place place();
    }

    /** The vector belongs to the document that lies this far before the root. */
    private record Cut(Place place, String field, int beforeRoot) {}

    private SourceVectors() {}

    /** The Lucene field of a vector. Without a place, the source keeps its text. */
    public static IndexableField field(
            String name, Vector vector, VectorSimilarityFunction function, @Nullable Place place) {
        return switch (vector) {
            case Vector.Floats(var floats) -> new PlacedFloats(name, floats, function, place);
            case Vector.Bytes(var bytes) -> new PlacedBytes(name, bytes, function, place);
        };
    }

    /** The bytes of a {@link StoredDocument}, without the vectors that its block holds. */
    static BytesRef cutFrom(BytesRef stored, List<List<IndexableField>> block) {
        List<Cut> cuts = new ArrayList<>(0);
        for (int doc = 0; doc < block.size(); doc++) {
            for (IndexableField field : block.get(doc)) {
                Place place = field instanceof Placed vector ? vector.place() : null;
                if (place != null) {
                    cuts.add(new Cut(place, field.name(), block.size() - 1 - doc));
                }
            }
        }
        if (cuts.isEmpty()) {
            return stored;
        }
        cuts.sort(Comparator.comparingInt(cut -> cut.place.start));
        StoredDocument whole = StoredDocument.CODEC.read(new WireReader(stored));
        BytesRef source = whole.source();
        BytesRefBuilder rest = new BytesRefBuilder();
        WireWriter gaps = new WireWriter().writeByte(FORMAT).writeNumber(cuts.size());
        int copied = 0;
        for (Cut cut : cuts) {
            rest.append(source.bytes, source.offset + copied, cut.place.start - copied);
            gaps.writeNumber(rest.length())
                    .writeString(cut.field)
                    .writeNumber(cut.beforeRoot)
                    .writeString(cut.place.notation.name());
            rest.append(GAP, 0, GAP.length);
            copied = cut.place.end;
        }
        rest.append(source.bytes, source.offset + copied, source.length - copied);
        WireWriter out = new WireWriter();
        StoredDocument.CODEC.write(out, new StoredDocument(whole.id(), whole.routing(), rest.get()));
        return out.writeBytes(gaps.toBytes()).toBytes();
    }

    /** The source with the vectors of the wanted fields put back. */
    static BytesRef fill(BytesRef source, WireReader gaps, LeafReader segment, int root, Predicate<String> wanted)
            throws IOException {
        if (gaps.readByte() != FORMAT) {
            throw new IllegalStateException("a later version stored this document");
        }
        BytesRefBuilder whole = new BytesRefBuilder();
        int copied = 0;
        for (int left = gaps.readIntNumber(); left > 0; left--) {
            int at = gaps.readIntNumber();
            String field = gaps.readString();
            int doc = root - gaps.readIntNumber();
            Notation notation = Notation.valueOf(gaps.readString());
            if (wanted.test(field)) {
                BytesRef text = new BytesRef(notation.write(requireNonNull(Vector.of(segment, field, doc))));
                MemoryAccount.current().charge(2L * (text.length + at - copied));
                whole.append(source.bytes, source.offset + copied, at - copied);
                whole.append(text);
                copied = at + GAP.length;
            }
        }
        whole.append(source.bytes, source.offset + copied, source.length - copied);
        return whole.get();
    }

    private static final class PlacedFloats extends KnnFloatVectorField implements Placed {
        private final @Nullable Place place;

        PlacedFloats(String name, float[] vector, VectorSimilarityFunction function, @Nullable Place place) {
            super(name, vector, function);
            this.place = place;
        }

        @Override
        public @Nullable Place place() {
            return place;
        }
    }

    private static final class PlacedBytes extends KnnByteVectorField implements Placed {
        private final @Nullable Place place;

        PlacedBytes(String name, byte[] vector, VectorSimilarityFunction function, @Nullable Place place) {
            super(name, vector, function);
            this.place = place;
        }

        @Override
        public @Nullable Place place() {
            return place;
        }
    }
}
