package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Locale;
import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.join.ScoreMode;
import org.apache.lucene.search.join.ToParentBlockJoinQuery;

/** Queries made of other queries. */
final class CompoundQueries {
    private CompoundQueries() {}

    static Query bool(Options options, QueryContext context) {
        BooleanQuery.Builder builder = new BooleanQuery.Builder();
        for (BooleanClause.Occur occur : BooleanClause.Occur.values()) {
            for (Object clause : options.list(occur.name().toLowerCase(Locale.ROOT))) {
                builder.add(context.build(clause), occur);
            }
        }
        options.oneOf("adjust_pure_negative", "true");
        String minimum = options.string("minimum_should_match");
        BooleanQuery query = builder.build();
        return query.clauses().isEmpty()
                ? MatchAllDocsQuery.INSTANCE
                : allowingPureNegation(MinimumShouldMatch.apply(query, minimum));
    }

    /** Lucene matches nothing with only prohibited clauses, where users mean everything else. */
    static Query allowingPureNegation(Query query) {
        if (query instanceof BooleanQuery bool
                && !bool.clauses().isEmpty()
                && bool.clauses().stream().allMatch(BooleanClause::isProhibited)) {
            return new BooleanQuery.Builder()
                    .add(bool.clauses())
                    .add(MatchAllDocsQuery.INSTANCE, BooleanClause.Occur.FILTER)
                    .build();
        }
        return query;
    }

    static Query constantScore(Options options, QueryContext context) {
        return new ConstantScoreQuery(context.build(options.required("filter")));
    }

    static Query disMax(Options options, QueryContext context) {
        return new DisjunctionMaxQuery(
                Options.asList(options.required("queries")).stream()
                        .map(context::build)
                        .toList(),
                (float) options.number("tie_breaker", 0));
    }

    static Query boosting(Options options, QueryContext context) {
        return FunctionScoreQuery.boostByQuery(
                context.build(options.required("positive")), context.build(options.required("negative")), (float)
                        options.requiredNumber("negative_boost"));
    }

    static Query nested(Options options, QueryContext context) {
        String path = options.requiredString("path");
        Object inner = options.required("query");
        Object innerHits = options.take("inner_hits");
        boolean ignoreUnmapped = options.flag("ignore_unmapped", false);
        ScoreMode scoring = switch (options.oneOf("score_mode", "avg", "sum", "max", "min", "none")) {
            case "avg" -> ScoreMode.Avg;
            case "sum" -> ScoreMode.Total;
            case "max" -> ScoreMode.Max;
            case "min" -> ScoreMode.Min;
            default -> ScoreMode.None;
        };
        MappedObject parent = context.level();
        if (context.mapping().property(path) instanceof MappedObject object
                && object.nested()
                && object.liesWithin(parent)) {
            Query children = context.buildChildren(object, inner, innerHits);
            return new ToParentBlockJoinQuery(children, context.mapping().documentsOf(parent), scoring);
        }
        if (ignoreUnmapped) {
            return MatchNoDocsQuery.INSTANCE;
        }
        throw new CleaveException(
                ErrorCode.QUERY_SHARD, "[nested] failed to find nested object under path [%s]".formatted(path));
    }
}
