package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.MetaFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.StringHelper;
import org.jspecify.annotations.Nullable;

/** Finds documents by id, whatever their routing. */
final class IdsQuery extends Query {
    private final SortedSet<String> ids;

    IdsQuery(List<String> ids) {
        this.ids = new TreeSet<>(ids);
    }

    @Override
    public Query rewrite(IndexSearcher searcher) throws IOException {
        List<BytesRef> keys = new ArrayList<>();
        ids.forEach(id -> keys.add(new BytesRef(id)));
        List<BytesRef> prefixes = ids.stream().map(Key::routedPrefix).toList();
        for (LeafReaderContext leaf : searcher.getLeafContexts()) {
            TermsEnum terms = Terms.getTerms(leaf.reader(), MetaFields.KEY).iterator();
            for (BytesRef prefix : prefixes) {
                BytesRef key = terms.seekCeil(prefix) == TermsEnum.SeekStatus.END ? null : terms.term();
                for (; key != null && StringHelper.startsWith(key, prefix); key = terms.next()) {
                    keys.add(BytesRef.deepCopyOf(key));
                }
            }
        }
        return new TermInSetQuery(MetaFields.KEY, keys);
    }

    @Override
    public void visit(QueryVisitor visitor) {
        visitor.visitLeaf(this);
    }

    @Override
    public String toString(String field) {
        return "_id:" + ids;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IdsQuery query && ids.equals(query.ids);
    }

    @Override
    public int hashCode() {
        return ids.hashCode();
    }
}
