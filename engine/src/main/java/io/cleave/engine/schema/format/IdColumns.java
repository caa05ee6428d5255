package io.cleave.engine.schema.format;

import java.io.IOException;
import java.util.List;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.SortedDocValuesField;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.SortedDocValues;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * The {@linkplain AutomaticIds automatic ids} of one segment of logs. A stem and a serial number take a few bits, where the id and
 * its routing hash would take seven bytes. Documents must be asked for in order.
 */
final class IdColumns {
    static final String STEM = ".stem";
    static final String SERIAL = ".serial";

    /** A shard's writes come through a few nodes in turn, each with a stem of its own. */
    private static final int REMEMBERED = 64;

    private final SortedDocValues stems;
    private final NumericDocValues serials;
    private final int[] ordinals = new int[REMEMBERED];
    private final @Nullable String[] remembered = new String[REMEMBERED];

    IdColumns(LeafReader segment) throws IOException {
        stems = DocValues.getSorted(segment, STEM);
        serials = DocValues.getNumeric(segment, SERIAL);
    }

    /** Returns false, and adds nothing, if the id is of another kind. */
    static boolean add(String id, List<IndexableField> document) {
        long serial = AutomaticIds.serialOf(id);
        if (serial >= 0) {
            document.add(new SortedDocValuesField(STEM, new BytesRef(AutomaticIds.stemOf(id))));
            document.add(new NumericDocValuesField(SERIAL, serial));
        }
        return serial >= 0;
    }

    /** Null if the document keeps its id elsewhere. */
    @Nullable
    String idOf(int doc) throws IOException {
        if (!stems.advanceExact(doc) || !serials.advanceExact(doc)) {
            return null;
        }
        int slot = stems.ordValue() % REMEMBERED;
        String stem = remembered[slot];
        if (stem == null || ordinals[slot] != stems.ordValue()) {
            ordinals[slot] = stems.ordValue();
            stem = stems.lookupOrd(ordinals[slot]).utf8ToString();
            remembered[slot] = stem;
        }
        return AutomaticIds.of(stem, serials.longValue());
    }
}
