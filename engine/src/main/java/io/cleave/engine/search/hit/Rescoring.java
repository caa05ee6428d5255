package io.cleave.engine.search.hit;

import io.cleave.engine.search.query.Clause;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.lucene.search.Explanation;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.jspecify.annotations.Nullable;

/**
 * The {@code rescore} of a search. Each part gives its best hits one more key for each stage: their score by its query, or null.
 * The coordinator then applies the stages to the best hits of all parts, so a window holds the same hits in any layout.
 */
public record Rescoring(List<Stage> stages) {
    /** One rescorer. Its mode is the name of the way in which the two scores are combined. */
    public record Stage(Clause query, int window, float ownWeight, float weight, String mode) {
        static Stage read(Object json, int byDefault) {
            Options outer = Options.of("rescore", json);
            Options options = Options.of("query", outer.required("query"));
            Stage stage = new Stage(
                    Clause.parse(options.required("rescore_query")),
                    outer.integer("window_size", byDefault, 0, Integer.MAX_VALUE),
                    (float) options.number("query_weight", 1),
                    (float) options.number("rescore_query_weight", 1),
                    options.oneOf("score_mode", "total", "sum", "multiply", "avg", "max", "min"));
            options.done();
            outer.done();
            return stage;
        }

        float combine(float before, @Nullable Object score) {
            float first = before * ownWeight;
            if (score == null) {
                return first;
            }
            float second = (Float) score * weight;
            return switch (mode) {
                case "multiply" -> first * second;
                case "avg" -> (first + second) / 2;
                case "max" -> Math.max(first, second);
                case "min" -> Math.min(first, second);
                default -> first + second;
            };
        }
    }

    public static Rescoring read(Options search, int wantedHits) {
        List<Stage> stages = search.list("rescore", stage -> Stage.read(stage, wantedHits));
        if (stages.size() > 16) {
            throw Options.illegal("a search may have at most 16 rescorers");
        }
        return new Rescoring(stages);
    }

    public boolean isEmpty() {
        return stages.isEmpty();
    }

    /** The largest of the stages' windows. */
    public int window() {
        int window = 0;
        for (Stage stage : stages) {
            window = Math.max(window, stage.window);
        }
        return window;
    }

    /** The hits of a part with their further keys. The queries are those of the stages. */
    public static List<Hit> measure(List<Hit> hits, List<Query> queries, Searcher searcher) throws IOException {
        int[] documents = hits.stream()
                .mapToInt(hit -> searcher.docAtOrBefore(hit.place()))
                .sorted()
                .toArray();
        List<float[]> scores = new ArrayList<>();
        for (Query query : queries) {
            scores.add(searcher.prepare(query, ScoreMode.COMPLETE).scoresOf(documents));
        }
        List<Hit> measured = new ArrayList<>();
        for (Hit hit : hits) {
            int at = Arrays.binarySearch(documents, searcher.docAtOrBefore(hit.place()));
            List<@Nullable Object> keys = new ArrayList<>(hit.keys());
            scores.forEach(stage -> keys.add(Float.isNaN(stage[at]) ? null : stage[at]));
            measured.add(new Hit(hit.place(), keys, hit.score(), hit.group(), null));
        }
        return measured;
    }

    /** The measured hits in their final order. A hit loses the key of each stage whose window it was not in. */
    public List<Hit> apply(List<Hit> hits) {
        List<Hit> ranked = new ArrayList<>(hits);
        for (int i = 0; i < stages.size(); i++) {
            for (int rank = 0; rank < ranked.size(); rank++) {
                Hit hit = ranked.get(rank);
                List<@Nullable Object> keys = new ArrayList<>(hit.keys());
                if (rank >= stages.get(i).window) {
                    keys.set(i + 1, null);
                }
                ranked.set(
                        rank,
                        new Hit(
                                hit.place(),
                                keys,
                                stages.get(i).combine(hit.score(), keys.get(i + 1)),
                                hit.group(),
                                null));
            }
            ranked.sort(Comparator.comparingDouble(Hit::score).reversed());
        }
        return ranked;
    }

    /** A rescored hit as one that its first query gave that score. */
    public static Hit settled(Hit hit) {
        return new Hit(hit.place(), Collections.singletonList(hit.score()), hit.score(), hit.group(), hit.json());
    }

    /** Explains a rescored hit, from how its first query does. */
    public Explanation explain(Hit hit, Explanation first, List<Query> queries, Searcher searcher) throws IOException {
        Explanation whole = first;
        for (int i = 0; i < stages.size(); i++) {
            Stage stage = stages.get(i);
            Object score = hit.keys().get(i + 1);
            Explanation before = weighted(whole, stage.ownWeight, "primaryWeight");
            whole = score == null
                    ? before
                    : Explanation.match(
                            stage.combine(whole.getValue().floatValue(), score),
                            stage.mode + " of:",
                            before,
                            weighted(
                                    searcher.prepare(queries.get(i), ScoreMode.COMPLETE)
                                            .explain(searcher.docAtOrBefore(hit.place())),
                                    stage.weight,
                                    "secondaryWeight"));
        }
        return whole;
    }

    private static Explanation weighted(Explanation score, float weight, String name) {
        return Explanation.match(
                score.getValue().floatValue() * weight, "product of:", score, Explanation.match(weight, name));
    }
}
