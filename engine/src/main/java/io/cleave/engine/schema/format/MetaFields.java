package io.cleave.engine.schema.format;

import java.util.List;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.BytesRef;

/** The Lucene fields that a core adds to what the mapping makes of a document. */
public final class MetaFields {
    /** The term of {@link Key}, on nested documents too, so that one delete removes a whole block. */
    public static final String KEY = "_id";
    /**
     * The routing hash, a numeric doc value on nested documents too, so that a block stays whole in a reshard. Every document
     * with custom routing has it, but some logs do not: see {@link RoutingHashes}.
     */
    public static final String HASH = "_hash";
    /** A numeric doc value that only root documents have, as are {@link #VERSION} and {@link #TERM}. */
    public static final String SEQ_NO = "_seq_no";

    public static final String VERSION = "_version";
    public static final String TERM = "_primary_term";
    /** The stored field of a {@link StoredDocument}. */
    public static final String STORED = "_source";

    /** Lucene marks each root with this in a sorted index, to keep blocks whole. No mapped field can have the name. */
    public static final String ROOT = ".";

    private MetaFields() {}

    /**
     * Completes the Lucene documents of one source, of which the root is the last.
     *
     * @param compact whether to store it as {@link CompactDocuments} do
     */
    public static void addTo(
            List<List<IndexableField>> block, Key key, Stamp stamp, StoredDocument.Encoded stored, boolean compact) {
        List<IndexableField> root = block.getLast();
        boolean needsHash = true;
        if (compact) {
            needsHash = !CompactDocuments.store(stored, block);
        } else {
            root.add(stored.field(block));
        }
        BytesRef term = key.bytes();
        for (List<IndexableField> document : block) {
            document.add(new StringField(KEY, term, Field.Store.NO));
            if (needsHash) {
                document.add(new NumericDocValuesField(HASH, key.hash()));
            }
        }
        root.add(new NumericDocValuesField(SEQ_NO, stamp.seqNo()));
        root.add(new NumericDocValuesField(VERSION, stamp.version()));
        root.add(new NumericDocValuesField(TERM, stamp.term()));
    }
}
