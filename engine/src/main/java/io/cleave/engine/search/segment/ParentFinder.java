package io.cleave.engine.search.segment;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.MetaFields;
import java.io.IOException;
import java.util.List;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Finds the live documents of one core by their keys. Siblings ask in a row, so it remembers its last answer. */
public final class ParentFinder {
    private final List<LeafReaderContext> leaves;
    private final TermsEnum[] keys;
    private @Nullable PostingsEnum holders;
    private @Nullable Key last;
    private int lastFound;

    public ParentFinder(IndexReader core) throws IOException {
        leaves = core.leaves();
        keys = new TermsEnum[leaves.size()];
        for (LeafReaderContext leaf : leaves) {
            keys[leaf.ord] = Terms.getTerms(leaf.reader(), MetaFields.KEY).iterator();
        }
    }

    /** The number of the root document, or {@link Families#NONE}. */
    public int find(Key key) throws IOException {
        if (!key.equals(last)) {
            last = key;
            lastFound = seek(key.bytes());
        }
        return lastFound;
    }

    private int seek(BytesRef key) throws IOException {
        int found = Families.NONE;
        for (int segment = 0; segment < keys.length && found == Families.NONE; segment++) {
            if (keys[segment].seekExact(key)) {
                Bits live = leaves.get(segment).reader().getLiveDocs();
                holders = keys[segment].postings(holders, PostingsEnum.NONE);
                // A root comes after its nested documents.
                for (int doc; (doc = holders.nextDoc()) != DocIdSetIterator.NO_MORE_DOCS; ) {
                    found = live == null || live.get(doc) ? leaves.get(segment).docBase + doc : found;
                }
            }
        }
        return found;
    }
}
