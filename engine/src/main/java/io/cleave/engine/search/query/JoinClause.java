package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.Joining;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.DoubleSummaryStatistics;
import java.util.function.UnaryOperator;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.join.ScoreMode;
import org.jspecify.annotations.Nullable;

/**
 * The queries {@code has_child} and {@code has_parent}.
 *
 * @param relation of the documents that the inner query matches
 * @param ofChildren whether those are the children
 */
record JoinClause(
        String relation,
        boolean ofChildren,
        Clause query,
        ScoreMode scoring,
        int least,
        int most,
        @Nullable Object innerHits,
        boolean ignoreUnmapped)
        implements Clause {
    static Clause readHasChild(Options options, QueryReader reader) {
        int least = options.integer("min_children", 1, 1, Integer.MAX_VALUE);
        return new JoinClause(
                options.requiredString("type"),
                true,
                reader.read(options.required("query")),
                NestedClause.scoring(options, "none"),
                least,
                options.integer("max_children", Integer.MAX_VALUE, least, Integer.MAX_VALUE),
                options.take("inner_hits"),
                options.flag("ignore_unmapped", false));
    }

    static Clause readHasParent(Options options, QueryReader reader) {
        return new JoinClause(
                options.requiredString("parent_type"),
                false,
                reader.read(options.required("query")),
                options.flag("score", false) ? ScoreMode.Max : ScoreMode.None,
                1,
                1,
                options.take("inner_hits"),
                options.flag("ignore_unmapped", false));
    }

    /** The {@code parent_id} query. */
    record ByParentId(String relation, String id, boolean ignoreUnmapped) implements Clause {
        static Clause read(Options options) {
            return new ByParentId(
                    options.requiredString("type"),
                    options.requiredString("id"),
                    options.flag("ignore_unmapped", false));
        }

        @Override
        public Query build(QueryContext context) {
            Joining join = context.mapping().join();
            String parent = join == null ? null : join.parentOf(relation);
            return (join == null || parent == null)
                    ? unmapped(relation, ignoreUnmapped)
                    : QueryContext.filtered(
                            new TermQuery(new Term(join.parentIds(parent), id)), join.documentsOf(relation));
        }
    }

    private static Query unmapped(String relation, boolean ignore) {
        if (!ignore) {
            throw new CleaveException(
                    ErrorCode.QUERY_SHARD, "no join field has the relation [%s] on that side".formatted(relation));
        }
        return MatchNoDocsQuery.INSTANCE;
    }

    @Override
    public Query build(QueryContext context) {
        Joining join = context.mapping().join();
        String parent =
                join == null ? null : ofChildren ? join.parentOf(relation) : join.isParent(relation) ? relation : null;
        if (join == null || parent == null) {
            return unmapped(relation, ignoreUnmapped);
        }
        Relatives relatives = new Relatives(join, parent);
        Query matches = context.noting(
                () -> context.visibleOf(QueryContext.filtered(context.build(query), join.documentsOf(relation))),
                innerHits,
                (inner, options, within) -> new InnerQuery(
                        relation,
                        context.mapping().root(),
                        inner,
                        options,
                        within,
                        ofChildren ? relatives::childrenOf : relatives::parentOf));
        Query joined = ofChildren
                ? QueryContext.filtered(
                        new DeferredQuery(
                                "has_child(%s)".formatted(relation),
                                matches,
                                searcher -> relatives.of(matches, false, this::score, searcher)),
                        join.documentsOf(parent))
                : new DeferredQuery(
                        "has_parent(%s)".formatted(relation),
                        matches,
                        searcher -> relatives.of(matches, true, DoubleSummaryStatistics::getMax, searcher));
        return scoring == ScoreMode.None ? new ConstantScoreQuery(joined) : joined;
    }

    private double score(DoubleSummaryStatistics children) {
        return (children.getCount() < least || children.getCount() > most)
                ? Double.NaN
                : switch (scoring) {
                    case Avg -> children.getAverage();
                    case Total -> children.getSum();
                    case Min -> children.getMin();
                    case Max, None -> children.getMax();
                };
    }

    @Override
    public Clause withChildren(UnaryOperator<Clause> change) {
        return new JoinClause(
                relation, ofChildren, change.apply(query), scoring, least, most, innerHits, ignoreUnmapped);
    }
}
