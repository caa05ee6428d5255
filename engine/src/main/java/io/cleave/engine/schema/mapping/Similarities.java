package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.TermStatistics;
import org.apache.lucene.search.similarities.AfterEffectB;
import org.apache.lucene.search.similarities.AfterEffectL;
import org.apache.lucene.search.similarities.BM25Similarity;
import org.apache.lucene.search.similarities.BasicModelG;
import org.apache.lucene.search.similarities.BasicModelIF;
import org.apache.lucene.search.similarities.BasicModelIn;
import org.apache.lucene.search.similarities.BasicModelIne;
import org.apache.lucene.search.similarities.BooleanSimilarity;
import org.apache.lucene.search.similarities.DFISimilarity;
import org.apache.lucene.search.similarities.DFRSimilarity;
import org.apache.lucene.search.similarities.DistributionLL;
import org.apache.lucene.search.similarities.DistributionSPL;
import org.apache.lucene.search.similarities.IBSimilarity;
import org.apache.lucene.search.similarities.IndependenceChiSquared;
import org.apache.lucene.search.similarities.IndependenceSaturated;
import org.apache.lucene.search.similarities.IndependenceStandardized;
import org.apache.lucene.search.similarities.LMDirichletSimilarity;
import org.apache.lucene.search.similarities.LMJelinekMercerSimilarity;
import org.apache.lucene.search.similarities.LambdaDF;
import org.apache.lucene.search.similarities.LambdaTTF;
import org.apache.lucene.search.similarities.Normalization;
import org.apache.lucene.search.similarities.NormalizationH1;
import org.apache.lucene.search.similarities.NormalizationH2;
import org.apache.lucene.search.similarities.NormalizationH3;
import org.apache.lucene.search.similarities.NormalizationZ;
import org.apache.lucene.search.similarities.PerFieldSimilarityWrapper;
import org.apache.lucene.search.similarities.Similarity;

/** The ways of scoring a term in a field: {@code BM25}, {@code boolean}, and those that {@code index.similarity.*} defines. */
public final class Similarities {
    public static final Similarity DEFAULT = bm25(1.2f, 0.75f);
    private static final String SETTINGS = "index.similarity.";

    private Similarities() {}

    /** BM25 with the factor k1 + 1, which Lucene has dropped and Elasticsearch keeps. */
    private static Similarity bm25(float k1, float b) {
        BM25Similarity plain = new BM25Similarity(k1, b);
        return new Similarity() {
            @Override
            public SimScorer scorer(float boost, CollectionStatistics field, TermStatistics... terms) {
                return plain.scorer(boost * (1 + k1), field, terms);
            }
        };
    }

    /** Scores each field in its own way. Every way keeps the same norms, so a writer need not know it. */
    static Similarity byField(Mapping mapping) {
        if (mapping.fields().stream()
                .allMatch(
                        field -> !field.hasTerms() || field.terms().similarity().equals(DEFAULT))) {
            return DEFAULT;
        }
        return new PerFieldSimilarityWrapper() {
            @Override
            public Similarity get(String name) {
                TermField field = mapping.termField(name);
                return field == null ? DEFAULT : field.similarity();
            }
        };
    }

    static Similarity named(String name, Map<String, Object> settings) {
        String prefix = SETTINGS + name + ".";
        Map<String, Object> own = new HashMap<>();
        settings.forEach((key, value) -> {
            if (key.startsWith(prefix)) {
                own.put(key.substring(prefix.length()), value);
            }
        });
        if (own.isEmpty() && (name.equals("default") || name.equalsIgnoreCase("bm25"))) {
            return DEFAULT;
        }
        if (own.isEmpty() && !name.equals("boolean")) {
            throw new CleaveException(ErrorCode.MAPPER_PARSING, "Unknown Similarity type [%s]".formatted(name));
        }
        Options options =
                new Options(SETTINGS + name, own.isEmpty() ? Map.of("type", name) : own, ErrorCode.ILLEGAL_ARGUMENT);
        try {
            Similarity similarity = define(options);
            options.oneOf("discount_overlaps", "true");
            options.done();
            return similarity;
        } catch (IllegalArgumentException failure) {
            throw options.refusal(String.valueOf(failure.getMessage()));
        }
    }

    private static Similarity define(Options options) {
        return switch (options.oneOf("type", "bm25", "boolean", "dfr", "dfi", "ib", "lmdirichlet", "lmjelinekmercer")) {
            case "boolean" -> new BooleanSimilarity();
            case "dfr" ->
                new DFRSimilarity(
                        switch (options.oneOf("basic_model", "g", "if", "in", "ine")) {
                            case "g" -> new BasicModelG();
                            case "if" -> new BasicModelIF();
                            case "in" -> new BasicModelIn();
                            default -> new BasicModelIne();
                        },
                        options.oneOf("after_effect", "b", "l").equals("b") ? new AfterEffectB() : new AfterEffectL(),
                        normalization(options));
            case "dfi" ->
                new DFISimilarity(
                        switch (options.oneOf("independence_measure", "standardized", "saturated", "chisquared")) {
                            case "standardized" -> new IndependenceStandardized();
                            case "saturated" -> new IndependenceSaturated();
                            default -> new IndependenceChiSquared();
                        });
            case "ib" ->
                new IBSimilarity(
                        options.oneOf("distribution", "ll", "spl").equals("ll")
                                ? new DistributionLL()
                                : new DistributionSPL(),
                        options.oneOf("lambda", "df", "ttf").equals("df") ? new LambdaDF() : new LambdaTTF(),
                        normalization(options));
            case "lmdirichlet" -> new LMDirichletSimilarity((float) options.number("mu", 2000));
            case "lmjelinekmercer" -> new LMJelinekMercerSimilarity((float) options.number("lambda", 0.1));
            default -> bm25((float) options.number("k1", 1.2), (float) options.number("b", 0.75));
        };
    }

    private static Normalization normalization(Options options) {
        return switch (options.oneOf("normalization", "no", "h1", "h2", "h3", "z")) {
            case "h1" -> new NormalizationH1((float) options.number("normalization.h1.c", 1));
            case "h2" -> new NormalizationH2((float) options.number("normalization.h2.c", 1));
            case "h3" -> new NormalizationH3((float) options.number("normalization.h3.c", 800));
            case "z" -> new NormalizationZ((float) options.number("normalization.z.z", 0.3));
            default -> new Normalization.NoNormalization();
        };
    }
}
