package io.cleave.engine.schema.format;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a value once. Where the index holds a value exactly, the stored source has a <em>gap</em> in its place: a zero byte, which
 * no JSON holds. A list after the source says what fills each gap. Documents of one shape have the same list, so it compresses away.
 */
public final class SourceGaps {
    private static final byte FORMAT = 1;
    private static final byte GAP = 0;
    private static final BytesRef LEFT_OUT = new BytesRef("null");

    /** Where a source has a value, in bytes, and how it is written there. */
    public record Place(int start, int end, ValueForm form) {}

    /** A Lucene field that can give back a part of its source. */
    public interface Placed {
        @Nullable
        Place place();
    }

    /** The value belongs to the document that lies this far before the root. */
    private record Cut(Place place, String field, int beforeRoot) {}

    private SourceGaps() {}

    /** The bytes of a {@link StoredDocument}, without the values that its block holds. */
    static BytesRef cutFrom(BytesRef stored, List<List<IndexableField>> block) {
        List<Cut> cuts = cutsIn(block);
        if (cuts.isEmpty()) {
            return stored;
        }
        StoredDocument whole = StoredDocument.CODEC.read(new WireReader(stored));
        BytesRef source = whole.source();
        BytesRefBuilder rest = new BytesRefBuilder();
        rest.grow(source.length
                - cuts.stream()
                        .mapToInt(cut -> cut.place.end - cut.place.start - 1)
                        .sum());
        WireWriter gaps = new WireWriter().writeByte(FORMAT);
        int copied = 0;
        for (Cut cut : cuts) {
            rest.append(source.bytes, source.offset + copied, cut.place.start - copied);
            rest.append(GAP);
            gaps.writeByte(cut.place.form.code()).writeString(cut.field).writeNumber(cut.beforeRoot);
            copied = cut.place.end;
        }
        rest.append(source.bytes, source.offset + copied, source.length - copied);
        WireWriter out = new WireWriter();
        StoredDocument.CODEC.write(out, new StoredDocument(whole.id(), whole.routing(), rest.get()));
        return out.writeBytes(gaps.toBytes()).toBytes();
    }

    /** In the order of the source. */
    private static List<Cut> cutsIn(List<List<IndexableField>> block) {
        List<Cut> cuts = new ArrayList<>(0);
        for (int doc = 0; doc < block.size(); doc++) {
            Set<String> repeated = null;
            for (IndexableField field : block.get(doc)) {
                Place place = field instanceof Placed value ? value.place() : null;
                if (place != null) {
                    repeated = repeated == null ? repeatedIn(block.get(doc)) : repeated;
                    // A column keeps several values of a document in its own order.
                    if (!repeated.contains(field.name())) {
                        cuts.add(new Cut(place, field.name(), block.size() - 1 - doc));
                    }
                }
            }
        }
        cuts.sort(Comparator.comparingInt(cut -> cut.place.start));
        return cuts;
    }

    private static Set<String> repeatedIn(List<IndexableField> document) {
        Set<String> seen = HashSet.newHashSet(document.size());
        Set<String> repeated = new HashSet<>();
        for (IndexableField field : document) {
            if (!seen.add(field.name())) {
                repeated.add(field.name());
            }
        }
        return repeated;
    }

    /** The source with its gaps filled. Vectors that are not wanted are null in it. */
    static BytesRef fill(BytesRef source, WireReader gaps, LeafReader segment, int root, Predicate<String> vectors)
            throws IOException {
        if (gaps.readByte() != FORMAT) {
            throw new IllegalStateException("a later version stored this document");
        }
        BytesRefBuilder whole = new BytesRefBuilder();
        whole.grow(source.length);
        int copied = 0;
        for (int at = 0; at < source.length; at++) {
            if (source.bytes[source.offset + at] == GAP) {
                ValueForm form = ValueForm.of(gaps.readByte());
                String field = gaps.readString();
                int doc = root - gaps.readIntNumber();
                BytesRef text = form.isVector() && !vectors.test(field) ? LEFT_OUT : form.read(segment, field, doc);
                MemoryAccount.current().charge(2L * (text.length + at - copied));
                whole.append(source.bytes, source.offset + copied, at - copied);
                whole.append(text);
                copied = at + 1;
            }
        }
        whole.append(source.bytes, source.offset + copied, source.length - copied);
        return whole.get();
    }
}
