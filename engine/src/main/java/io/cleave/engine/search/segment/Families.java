package io.cleave.engine.search.segment;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.MetaFields;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.Accountable;
import org.jspecify.annotations.Nullable;

/** The parent and the children of each of a core's documents, in arrays. They hold until the core refreshes. */
public final class Families implements Accountable {
    public static final int NONE = -1;

    private static final int BYTES_PER_DOCUMENT = 3 * Integer.BYTES;

    private final int[] parents;
    private final int[] firstChildren;
    private final int[] nextSiblings;

    private Families(int documents) {
        parents = new int[documents];
        Arrays.fill(parents, NONE);
        firstChildren = parents.clone();
        nextSiblings = parents.clone();
    }

    /**
     * The arrays; or null, and then the caller looks up the relatives of this many documents by their keys.
     *
     * @param parentIds the field in which children have the id of their parent
     */
    public static @Nullable Families orCount(IndexReader core, String parentIds, int lookUps) throws IOException {
        return new DecodedValues<>(
                        core.getReaderCacheHelper(),
                        parentIds,
                        Families.class,
                        core.maxDoc(),
                        () -> link(core, parentIds))
                .orCount(lookUps);
    }

    private static @Nullable Families link(IndexReader core, String parentIds) throws IOException {
        if (core.maxDoc() > DecodedValues.LARGEST_BYTES / BYTES_PER_DOCUMENT) {
            return null;
        }
        Families families = new Families(core.maxDoc());
        ParentFinder finder = new ParentFinder(core);
        PostingsEnum children = null;
        for (LeafReaderContext leaf : core.leaves()) {
            TermsEnum ids = Terms.getTerms(leaf.reader(), parentIds).iterator();
            NumericDocValues hashes = DocValues.getNumeric(leaf.reader(), MetaFields.HASH);
            while (ids.next() != null) {
                String id = ids.term().utf8ToString();
                children = ids.postings(children, PostingsEnum.NONE);
                for (int doc; (doc = children.nextDoc()) != DocIdSetIterator.NO_MORE_DOCS; ) {
                    hashes = hashes.docID() > doc ? DocValues.getNumeric(leaf.reader(), MetaFields.HASH) : hashes;
                    if (hashes.advanceExact(doc)) {
                        families.add(finder.find(new Key(id, (int) hashes.longValue())), leaf.docBase + doc);
                    }
                }
            }
        }
        return families;
    }

    private void add(int parent, int child) {
        if (parent != NONE) {
            parents[child] = parent;
            nextSiblings[child] = firstChildren[parent];
            firstChildren[parent] = child;
        }
    }

    public int parentOf(int doc) {
        return parents[doc];
    }

    /** Deleted children are among them. */
    public void forEachChild(int doc, IntConsumer action) {
        for (int child = firstChildren[doc]; child != NONE; child = nextSiblings[child]) {
            action.accept(child);
        }
    }

    @Override
    public long ramBytesUsed() {
        return (long) BYTES_PER_DOCUMENT * parents.length;
    }
}
