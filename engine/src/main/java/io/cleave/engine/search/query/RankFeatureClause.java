package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Ranked;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.stream.Stream;
import org.apache.lucene.document.FeatureField;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.TermStates;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TermStatistics;

/** The {@code rank_feature} query. The meaning of its two numbers depends on the function. */
record RankFeatureClause(String field, String function, float first, float exponent) implements FieldClause {
    static Clause read(Options options) {
        String function = Stream.of("log", "sigmoid", "linear")
                .filter(options::has)
                .findFirst()
                .orElse("saturation");
        Options given = options.object(function);
        Clause clause = new RankFeatureClause(
                options.requiredString("field"),
                function,
                (float)
                        switch (function) {
                            case "log" -> given.requiredNumber("scaling_factor");
                            case "sigmoid" -> given.requiredNumber("pivot");
                            case "saturation" -> given.number("pivot", Double.NaN);
                            default -> 0.0;
                        },
                function.equals("sigmoid") ? (float) given.requiredNumber("exponent") : 0);
        given.done();
        return clause;
    }

    @Override
    public Query build(MappedField mapped, QueryContext context) {
        Ranked ranked = mapped.offering(Ranked.class, "rank_feature");
        Term feature = ranked.feature();
        if (function.equals("log") && !ranked.raisesScores()) {
            throw Options.illegal(
                    "Cannot use the [log] function with a field that has a negative score impact as it would trigger negative scores");
        }
        float pivot = ranked.raisesScores() ? first : 1 / first;
        return switch (function) {
            case "log" -> FeatureField.newLogQuery(feature.field(), feature.text(), 1, first);
            case "linear" -> FeatureField.newLinearQuery(feature.field(), feature.text(), 1);
            case "sigmoid" -> FeatureField.newSigmoidQuery(feature.field(), feature.text(), 1, pivot, exponent);
            default ->
                Float.isNaN(pivot)
                        ? new DeferredQuery(
                                "rank_feature(%s)".formatted(field),
                                new TermQuery(feature),
                                searcher -> saturatingAtTheMean(feature, searcher))
                        : FeatureField.newSaturationQuery(feature.field(), feature.text(), 1, pivot);
        };
    }

    /** Lucene's own default pivot is that of one shard. This one is from the statistics that scores use. */
    private static Query saturatingAtTheMean(Term feature, IndexSearcher searcher) throws IOException {
        TermStates own = TermStates.build(searcher, feature, true);
        if (own.docFreq() == 0) {
            return MatchNoDocsQuery.INSTANCE;
        }
        TermStatistics all = searcher.termStatistics(feature, own.docFreq(), own.totalTermFreq());
        // A frequency is the upper 17 bits of a float, so the mean of those is about the geometric mean.
        return FeatureField.newSaturationQuery(
                feature.field(),
                feature.text(),
                1,
                Float.intBitsToFloat((int) (all.totalTermFreq() / all.docFreq()) << 15));
    }
}
