package io.cleave.engine.search.query;

import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;

/** The queries {@code match_all} and {@code match_none}. */
public enum FixedClause implements Clause {
    ALL,
    NONE;

    @Override
    public Query build(QueryContext context) {
        return this == ALL ? MatchAllDocsQuery.INSTANCE : MatchNoDocsQuery.INSTANCE;
    }
}
