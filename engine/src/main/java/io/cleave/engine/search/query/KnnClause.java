package io.cleave.engine.search.query;

import com.google.common.base.Suppliers;
import io.cleave.engine.schema.mapping.Embedded;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.vector.VectorIndex;
import io.cleave.engine.schema.vector.VectorSpace;
import io.cleave.engine.search.nearest.Closeness;
import io.cleave.engine.search.nearest.NearestSearch;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Weight;
import org.apache.lucene.search.join.ToChildBlockJoinQuery;
import org.jspecify.annotations.Nullable;

/**
 * The {@code k} documents of all the searched collections whose vectors are nearest to one.
 *
 * <p>A search that asks for nothing else has each part find its own nearest, and keeps the best. Any other first runs such a search,
 * and then scores the documents that it picked. So {@code k} means the same in any layout.
 *
 * @param search the body of that first search
 * @param similarity the least that a neighbour may have, or NaN
 * @param oversample NaN to take the field's
 * @param alone whether the search asks for nothing else
 */
record KnnClause(
        String field,
        Object vector,
        int k,
        int candidates,
        List<Clause> filters,
        double similarity,
        double oversample,
        @Nullable Object innerHits,
        Map<String, Object> search,
        boolean alone)
        implements Clause {
    private static final int MAX_CANDIDATES = 10_000;
    private static final int DEFAULT_CANDIDATES = 100;

    /** Elasticsearch keeps {@code num_candidates} for each segment, so clients ask for fewer than one queue for all needs. */
    private static final int EXTRA_CANDIDATES = 32;

    private static final String REASON = "the similarity of its vector";

    static KnnClause read(Options outer, QueryReader reader) {
        Map<String, Object> json = outer.split(
                        "field", "query_vector", "k", "num_candidates", "filter", "similarity", "rescore_vector")
                .entries();
        if (outer.has("query_vector_builder")) {
            throw outer.refusal(
                    "does not support [query_vector_builder]: make the embedding first, and give it as [query_vector]");
        }
        Options options = Options.of("knn", json);
        int given = options.integer("num_candidates", MAX_CANDIDATES + 1, 1, MAX_CANDIDATES);
        int k = options.integer("k", Math.min(reader.wantedHits(), Math.min(given, MAX_CANDIDATES)), 1, MAX_CANDIDATES);
        if (given < k) {
            throw Options.illegal("[num_candidates] cannot be less than [k]");
        }
        json.put("k", k);
        return new KnnClause(
                options.requiredString("field"),
                options.required("query_vector"),
                k,
                given > MAX_CANDIDATES ? Math.max(DEFAULT_CANDIDATES, k + k / 2) : given,
                reader.readAll(options.list("filter")),
                options.number("similarity", Double.NaN),
                options.has("rescore_vector") ? VectorIndex.oversample(options, 1) : Double.NaN,
                outer.take("inner_hits"),
                new TreeMap<>(Map.of("knn", json, "size", k, "_source", false, "track_total_hits", false)),
                false);
    }

    /** The clause itself, or the one that it labels, if that is a {@code knn}. */
    static @Nullable KnnClause within(Clause clause) {
        return clause instanceof Labelled labelled
                ? within(labelled.inner())
                : clause instanceof KnnClause knn ? knn : null;
    }

    KnnClause standingAlone() {
        return new KnnClause(field, vector, k, candidates, filters, similarity, oversample, innerHits, search, true);
    }

    @Override
    public Clause withChildren(UnaryOperator<Clause> change) {
        return new KnnClause(
                field,
                vector,
                k,
                candidates,
                filters.stream().map(change).toList(),
                similarity,
                oversample,
                innerHits,
                search,
                alone);
    }

    @Override
    public Clause resolved(Lookups lookups) {
        if (!alone) {
            var _ = lookups.picks(search, "knn");
        }
        return this;
    }

    @Override
    public Query build(QueryContext context) {
        Mapping mapping = context.mapping();
        MappedField mapped = mapping.field(field);
        if (mapped == null) {
            return MatchNoDocsQuery.INSTANCE;
        }
        Embedded vectors = mapped.offering(Embedded.class, "knn");
        if (!mapped.isIndexed()) {
            throw Options.illegal("to perform knn search on field [%s], its mapping must have [index] set to [true]"
                    .formatted(field));
        }
        VectorSpace space = vectors.space();
        Closeness closeness = new Closeness(
                mapped.name(),
                space,
                space.checked(space.read(vector), true),
                Double.isNaN(similarity) ? 0 : (float) space.scoreOf(similarity));
        MappedObject level = mapping.levelOf(mapped.name());
        Query filter = filter(level, context);
        Query holders = alone
                ? nearest(closeness, vectors.index(), filter, level, context)
                : picked(closeness, filter, context);
        return level.nested()
                        && level.liesWithin(context.level())
                        && !level.name().equals(context.level().name())
                ? context.build(NestedClause.best(level.name(), _ -> holders, innerHits))
                : holders;
    }

    /** Matches the documents whose vectors may be found, or is null if all may. */
    private @Nullable Query filter(MappedObject level, QueryContext context) {
        Mapping mapping = context.mapping();
        List<Query> all = new ArrayList<>();
        for (Clause filter : filters) {
            Query query = context.buildWithin(mapping.root(), filter);
            all.add(
                    !level.nested() || readsNestedFields(query, mapping)
                            ? query
                            : new ToChildBlockJoinQuery(
                                    QueryContext.filtered(query, mapping.root().documents()),
                                    mapping.documentsOf(mapping.root())));
        }
        Optional.ofNullable(context.visibility()).ifPresent(all::add);
        return all.stream().reduce(QueryContext::filtered).orElse(null);
    }

    private static boolean readsNestedFields(Query query, Mapping mapping) {
        Set<String> fields = new HashSet<>();
        query.visit(new QueryVisitor() {
            @Override
            public boolean acceptField(String name) {
                fields.add(name);
                return false;
            }

            @Override
            public QueryVisitor getSubVisitor(BooleanClause.Occur occur, Query parent) {
                return this;
            }
        });
        return fields.stream().anyMatch(name -> mapping.levelOf(name).nested());
    }

    private Query nearest(
            Closeness closeness, VectorIndex index, @Nullable Query filter, MappedObject level, QueryContext context) {
        int rescored = (int)
                Math.min(MAX_CANDIDATES, Math.ceil(k * (Double.isNaN(oversample) ? index.oversample() : oversample)));
        NearestSearch nearest = new NearestSearch(
                closeness,
                k,
                Math.max(candidates, rescored) + EXTRA_CANDIDATES,
                rescored,
                filter,
                level.nested() ? context.mapping().documentsOf(context.mapping().root()) : null);
        Supplier<ScoredDocuments.Builder> found = Suppliers.memoize(() -> {
            ScoredDocuments.Builder documents = new ScoredDocuments.Builder(REASON);
            try {
                nearest.run(context.searcher()).forEach(neighbour -> documents.add(neighbour.doc, neighbour.score));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
            return documents;
        });
        return new DeferredQuery(
                describe(), core -> found.get().build(context.searcher().view(), core.getIndexReader()));
    }

    private Query picked(Closeness closeness, @Nullable Query filter, QueryContext context) {
        Query blocks = Pick.query(context.lookups().picks(search, "knn"), context);
        return new DeferredQuery(describe(), core -> {
            ScoredDocuments.Builder documents = new ScoredDocuments.Builder(REASON);
            Weight weight = core.createWeight(
                    core.rewrite(filter == null ? blocks : QueryContext.filtered(blocks, filter)),
                    ScoreMode.COMPLETE_NO_SCORES,
                    1);
            for (LeafReaderContext leaf : core.getLeafContexts()) {
                Closeness.Cursor scores = closeness.in(leaf.reader());
                Scorer scorer = weight.scorer(leaf);
                DocIdSetIterator holders = scorer == null ? DocIdSetIterator.empty() : scorer.iterator();
                while (scores != null && holders.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
                    float score = scores.scoreOf(holders.docID());
                    if (score >= 0) {
                        documents.add(leaf.docBase + holders.docID(), score);
                    }
                }
            }
            return documents.build();
        });
    }

    private String describe() {
        return "knn(%s, k=%d)".formatted(field, k);
    }
}
