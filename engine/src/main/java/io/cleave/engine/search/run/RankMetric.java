package io.cleave.engine.search.run;

import com.google.common.collect.ImmutableMap;
import io.cleave.engine.support.json.Options;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A measure of how well a search ranks, for {@code _rank_eval}.
 *
 * @param depth how many hits it looks at
 */
public record RankMetric(String name, int depth, Measure measure) {
    /** Takes the ratings of the hits, with null for none, and all the ratings that were given. */
    @FunctionalInterface
    public interface Measure {
        Result of(List<@Nullable Integer> hits, Collection<Integer> all);
    }

    /** A score, and the figures behind it. */
    public record Result(double score, Map<String, Object> details) {}

    public static RankMetric read(Options metric) {
        String name = metric.soleKey("metric");
        Options options = metric.object(name);
        RankMetric read = new RankMetric(
                name,
                options.integer("k", 10, 1, 10_000),
                switch (name) {
                    case "precision" -> precision(threshold(options), options.flag("ignore_unlabeled", false));
                    case "recall" -> recall(threshold(options));
                    case "mean_reciprocal_rank" -> reciprocalRank(threshold(options));
                    case "dcg" -> cumulativeGain(options.flag("normalize", false), unknown(options));
                    case "expected_reciprocal_rank" ->
                        expectedReciprocalRank(options.requiredNumber("maximum_relevance"), unknown(options));
                    default -> throw metric.refusal("does not support [%s]".formatted(name));
                });
        options.done();
        return read;
    }

    private static int threshold(Options options) {
        return options.integer("relevant_rating_threshold", 1, 0, Integer.MAX_VALUE);
    }

    private static int unknown(Options options) {
        return options.integer("unknown_doc_rating", 0);
    }

    private static long relevant(Collection<? extends @Nullable Integer> ratings, int threshold) {
        return ratings.stream()
                .filter(rating -> rating != null && rating >= threshold)
                .count();
    }

    private static long unrated(List<? extends @Nullable Integer> hits) {
        return hits.stream().filter(Objects::isNull).count();
    }

    private static Result share(long found, String ofWhat, long all) {
        return new Result(
                all == 0 ? 0 : (double) found / all, ImmutableMap.of("relevant_docs_retrieved", found, ofWhat, all));
    }

    private static Measure precision(int threshold, boolean ratedOnly) {
        return (hits, _) ->
                share(relevant(hits, threshold), "docs_retrieved", hits.size() - (ratedOnly ? unrated(hits) : 0));
    }

    private static Measure recall(int threshold) {
        return (hits, all) -> share(relevant(hits, threshold), "relevant_docs", relevant(all, threshold));
    }

    private static Measure reciprocalRank(int threshold) {
        return (hits, _) -> {
            int first = IntStream.rangeClosed(1, hits.size())
                    .filter(rank -> relevant(hits.subList(rank - 1, rank), threshold) == 1)
                    .findFirst()
                    .orElse(-1);
            return new Result(first < 0 ? 0 : 1.0 / first, Map.of("first_relevant", first));
        };
    }

    private static int[] filled(List<? extends @Nullable Integer> hits, int unknown) {
        return hits.stream()
                .mapToInt(rating -> rating == null ? unknown : rating)
                .toArray();
    }

    private static double gain(int[] ratings) {
        return IntStream.range(0, ratings.length)
                .mapToDouble(at -> (Math.pow(2, ratings[at]) - 1) * Math.log(2) / Math.log(at + 2.0))
                .sum();
    }

    private static Measure cumulativeGain(boolean normalized, int unknown) {
        return (hits, all) -> {
            double gain = gain(filled(hits, unknown));
            if (!normalized) {
                return new Result(gain, ImmutableMap.of("dcg", gain, "unrated_docs", unrated(hits)));
            }
            double ideal = gain(all.stream()
                    .sorted(Comparator.reverseOrder())
                    .limit(hits.size())
                    .mapToInt(Integer::intValue)
                    .toArray());
            double share = ideal == 0 ? 0 : gain / ideal;
            return new Result(
                    share,
                    ImmutableMap.of(
                            "dcg", gain, "ideal_dcg", ideal, "normalized_dcg", share, "unrated_docs", unrated(hits)));
        };
    }

    private static Measure expectedReciprocalRank(double highest, int unknown) {
        return (hits, _) -> {
            double expected = 0;
            double stillLooking = 1;
            int rank = 0;
            for (int rating : filled(hits, unknown)) {
                double satisfied = (Math.pow(2, rating) - 1) / Math.pow(2, highest);
                expected += stillLooking * satisfied / ++rank;
                stillLooking *= 1 - satisfied;
            }
            return new Result(expected, Map.of("unrated_docs", unrated(hits)));
        };
    }
}
