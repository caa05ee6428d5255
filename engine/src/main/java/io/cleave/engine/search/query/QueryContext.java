package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.MetadataFields;
import io.cleave.engine.search.segment.QueryFootprint;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.queries.function.FunctionMatchQuery;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.DoubleValuesSource;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.automaton.TooComplexToDeterminizeException;
import org.jspecify.annotations.Nullable;

/** Builds the queries of one search on one collection. One thread at a time may use it. */
public final class QueryContext {
    public static final int MAX_DEPTH = 30;
    public static final int MAX_CLAUSES = 4096;

    static {
        IndexSearcher.setMaxClauseCount(MAX_CLAUSES);
    }

    private final Mapping mapping;
    private final String index;
    private final long now;
    private final Map<String, Query> named = new LinkedHashMap<>();
    private List<InnerQuery> innerQueries = new ArrayList<>();
    private MappedObject level;
    private @Nullable VisibleDocuments visible;
    private int depth;
    private int clauses;

    /** The {@code index} is the collection's name. */
    public QueryContext(Mapping mapping, String index, long now) {
        this.mapping = mapping;
        this.index = index;
        this.now = now;
        this.level = mapping.root();
    }

    /** Throws what a search with this query would. */
    public static void validate(Mapping mapping, Object json) {
        var _ = new QueryContext(mapping, "", System.currentTimeMillis()).build(json);
    }

    public static CleaveException tooManyClauses() {
        return Options.illegal("the query has too many clauses: the limit is " + MAX_CLAUSES);
    }

    public Query build(Object json) {
        if (++depth > MAX_DEPTH) {
            throw Options.illegal("The nested depth of the query exceeds the limit of " + MAX_DEPTH);
        }
        if (++clauses > 2 * MAX_CLAUSES) {
            throw tooManyClauses();
        }
        try {
            Options outer = Options.of("query", json);
            String type = outer.soleKey("type of query");
            Options options = outer.object(type);
            int before = clauses;
            Query query = QueryTypes.named(type).build(options, this);
            // The clauses of a compound query have been charged one by one.
            return finish(clauses == before ? QueryFootprint.charged(query) : query, options);
        } catch (IndexSearcher.TooManyClauses _) {
            throw tooManyClauses();
        } catch (IllegalArgumentException | TooComplexToDeterminizeException failure) {
            throw new CleaveException(
                    ErrorCode.QUERY_SHARD, "failed to create query: %.300s".formatted(failure.getMessage()));
        } finally {
            depth--;
        }
    }

    /** Builds a query for the documents of a nested object, or of the root. */
    public Query buildWithin(MappedObject inner, Object json) {
        MappedObject outer = level;
        level = inner;
        try {
            return build(json);
        } finally {
            level = outer;
        }
    }

    /** Builds the query of a {@code nested}, and notes it if it has {@code inner_hits}. */
    Query buildChildren(MappedObject inner, Object json, @Nullable Object innerHits) {
        List<InnerQuery> outer = innerQueries;
        innerQueries = new ArrayList<>();
        try {
            Query children = filtered(buildWithin(inner, json), inner.documents());
            if (innerHits == null) {
                outer.addAll(innerQueries);
            } else {
                outer.add(new InnerQuery(inner, children, innerHits, innerQueries));
            }
            return children;
        } finally {
            innerQueries = outer;
        }
    }

    /** The outermost of the queries built so far that have {@code inner_hits}. */
    public List<InnerQuery> innerQueries() {
        return List.copyOf(innerQueries);
    }

    Query finish(Query query, Options options) {
        float boost = (float) options.number("boost", 1);
        String name = options.string("_name");
        options.done();
        if (name != null) {
            named.put(name, query);
        }
        return boosted(query, boost);
    }

    static Query boosted(Query query, float boost) {
        return boost == 1 ? query : new BoostQuery(query, boost);
    }

    /** Matches what both do, with the scores of the first. */
    public static Query filtered(Query query, Query filter) {
        return new BooleanQuery.Builder()
                .add(query, BooleanClause.Occur.MUST)
                .add(filter, BooleanClause.Occur.FILTER)
                .build();
    }

    static Query anyOf(Collection<Query> queries) {
        BooleanQuery.Builder any = new BooleanQuery.Builder();
        queries.forEach(query -> any.add(query, BooleanClause.Occur.SHOULD));
        return any.build();
    }

    /** Says, before any query is built, that a document must match one of these filters, if there are any. */
    public void restrictTo(List<?> aliasFilters) {
        if (!aliasFilters.isEmpty()) {
            visible = new VisibleDocuments(
                    anyOf(aliasFilters.stream().map(this::build).toList()), mapping);
        }
    }

    /** Keeps a search to root documents, and to those that it is restricted to. */
    public Query confine(Query query) {
        Query confined = mapping.hasNested() ? filtered(query, mapping.root().documents()) : query;
        return visible == null ? confined : filtered(confined, visible.filter());
    }

    /** Null if every document is. */
    @Nullable
    VisibleDocuments visible() {
        return visible;
    }

    /** The field, or null if it is not mapped. */
    @Nullable
    MappedField searchable(String name) {
        MappedField field = Mapping.isMetadata(name) ? MetadataFields.named(name, index) : mapping.field(name);
        if (field == null && Mapping.isMetadata(name)) {
            throw Options.illegal("the metadata field [%s] cannot be searched".formatted(name));
        }
        if (field != null && !field.isSearchable()) {
            throw Options.illegal(
                    "Cannot search on field [%s] since it is not indexed nor has doc values.".formatted(name));
        }
        return field;
    }

    /** The queries that were given a {@code _name}. */
    public Map<String, Query> named() {
        return named;
    }

    public Mapping mapping() {
        return mapping;
    }

    public long now() {
        return now;
    }

    MappedObject level() {
        return level;
    }

    public String index() {
        return index;
    }

    public static Query scoringAtLeast(Query query, float score) {
        return filtered(query, new FunctionMatchQuery(DoubleValuesSource.fromQuery(query), value -> value >= score));
    }
}
