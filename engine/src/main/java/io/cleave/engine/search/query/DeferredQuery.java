package io.cleave.engine.search.query;

import io.cleave.engine.search.segment.ScoredTerms;
import java.io.IOException;
import java.util.IdentityHashMap;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.util.IOFunction;
import org.jspecify.annotations.Nullable;

/** A query that can be built only with a shard at hand. It is equal to no other, so it is never cached. */
final class DeferredQuery extends Query {
    private final String description;
    private final Query scoring;
    private final IOFunction<IndexSearcher, Query> builder;
    private final IdentityHashMap<IndexReader, Query> built = new IdentityHashMap<>();

    DeferredQuery(String description, IOFunction<IndexSearcher, Query> builder) {
        this(description, MatchNoDocsQuery.INSTANCE, builder);
    }

    /** {@code scoring} has the terms whose statistics the builder uses. */
    DeferredQuery(String description, Query scoring, IOFunction<IndexSearcher, Query> builder) {
        this.scoring = scoring;
        this.description = description;
        this.builder = builder;
    }

    /** A search rewrites its query for each of its passes, and builds this only once. */
    @Override
    public Query rewrite(IndexSearcher searcher) throws IOException {
        Query query = built.get(searcher.getIndexReader());
        if (query == null) {
            query = builder.apply(searcher);
            built.put(searcher.getIndexReader(), query);
        }
        return query;
    }

    @Override
    public void visit(QueryVisitor visitor) {
        if (visitor instanceof ScoredTerms) {
            scoring.visit(visitor);
        }
        visitor.visitLeaf(this);
    }

    @Override
    public String toString(String field) {
        return description;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DeferredQuery query && builder.equals(query.builder);
    }

    @Override
    public int hashCode() {
        return builder.hashCode();
    }
}
