package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.Mapping;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.join.ToChildBlockJoinQuery;
import org.apache.lucene.util.BitSet;
import org.apache.lucene.util.Bits;

/**
 * The documents that the filters of a search's aliases let it see. A query that picks terms from the index must pick
 * only theirs, or its matches and scores would tell of the others' words. One thread at a time may use it.
 */
final class VisibleDocuments {
    private final Query filter;
    private final Query withNested;
    private final IdentityHashMap<LeafReaderContext, Bits> byLeaf = new IdentityHashMap<>();

    VisibleDocuments(Query filter, Mapping mapping) {
        this.filter = filter;
        if (mapping.hasNested()) {
            Query roots = QueryContext.filtered(filter, mapping.root().documents());
            withNested = QueryContext.anyOf(
                    List.of(roots, new ToChildBlockJoinQuery(roots, mapping.documentsOf(mapping.root()))));
        } else {
            withNested = filter;
        }
    }

    Query filter() {
        return filter;
    }

    /** Matches the visible documents and those nested in them. */
    Query withNested() {
        return withNested;
    }

    /** Whether a visible document of the searcher has the term. */
    boolean have(Term term, IndexSearcher searcher) throws IOException {
        for (LeafReaderContext leaf : searcher.getLeafContexts()) {
            PostingsEnum holders = leaf.reader().postings(term, PostingsEnum.NONE);
            if (holders != null) {
                Bits visible = in(leaf, searcher);
                for (int doc; (doc = holders.nextDoc()) != DocIdSetIterator.NO_MORE_DOCS; ) {
                    if (visible.get(doc)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    /** Those of one segment, deleted ones too. */
    Bits in(LeafReaderContext leaf) throws IOException {
        IndexSearcher core = new IndexSearcher(ReaderUtil.getTopLevelContext(leaf));
        core.setQueryCache(null);
        return in(leaf, core);
    }

    private Bits in(LeafReaderContext leaf, IndexSearcher searcher) throws IOException {
        Bits known = byLeaf.get(leaf);
        if (known == null) {
            Scorer matches = searcher.createWeight(searcher.rewrite(withNested), ScoreMode.COMPLETE_NO_SCORES, 1)
                    .scorer(leaf);
            known = BitSet.of(
                    matches == null ? DocIdSetIterator.empty() : matches.iterator(),
                    leaf.reader().maxDoc());
            byLeaf.put(leaf, known);
        }
        return known;
    }
}
