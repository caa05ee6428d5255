package io.cleave.engine.search.suggest;

import io.cleave.engine.search.term.TermCounts;
import io.cleave.engine.support.json.Options;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.lucene.index.Term;

/** How likely a word is after one or two others, from the counts of a field's shingles. */
@FunctionalInterface
interface LanguageModel {
    /** The counts of a field, whose terms join words with a separator. */
    record Corpus(String field, String separator, TermCounts counts) {
        Term termOf(List<String> words) {
            return new Term(field, String.join(separator, words));
        }

        double count(List<String> words) {
            return counts.of(termOf(words)).occurrences();
        }

        double size() {
            return Math.max(1, counts.ofField(field).occurrences());
        }

        /** Distinct terms cannot be summed over shards, so they are estimated by Heaps' law. */
        double vocabulary() {
            return Math.min(size(), 40 * Math.sqrt(size()));
        }

        /** The share of the times that the words before the last were followed by it. A word alone is never impossible. */
        double share(List<String> words) {
            return words.size() == 1
                    ? (1 + count(words)) / (size() + vocabulary())
                    : count(words) / Math.max(Math.max(1, count(words)), count(words.subList(0, words.size() - 1)));
        }
    }

    /** The likelihood of the last of up to three words. */
    double likelihood(List<String> words, Corpus corpus);

    /** Reads {@code smoothing}. */
    static LanguageModel read(Options smoothing) {
        String name = smoothing.keys().isEmpty() ? "stupid_backoff" : smoothing.soleKey("model");
        Options options = smoothing.object(name);
        LanguageModel model = switch (name) {
            case "stupid_backoff" -> backingOff(options.number("discount", 0.4));
            case "laplace" -> adding(options.number("alpha", 0.5));
            case "linear", "linear_interpolation" ->
                interpolating(
                        options.requiredNumber("unigram_lambda"),
                        options.requiredNumber("bigram_lambda"),
                        options.requiredNumber("trigram_lambda"));
            default -> throw smoothing.refusal("does not support [%s]".formatted(name));
        };
        options.done();
        return model;
    }

    private static LanguageModel backingOff(double discount) {
        return (words, corpus) -> {
            int from = 0;
            while (corpus.share(words.subList(from, words.size())) == 0) {
                from++;
            }
            return Math.pow(discount, from) * corpus.share(words.subList(from, words.size()));
        };
    }

    private static LanguageModel adding(double alpha) {
        return (words, corpus) -> (alpha + corpus.count(words))
                / (alpha * corpus.vocabulary()
                        + (words.size() == 1 ? corpus.size() : corpus.count(words.subList(0, words.size() - 1))));
    }

    private static LanguageModel interpolating(double... weights) {
        if (Math.abs(Arrays.stream(weights).sum() - 1) > 0.001) {
            throw Options.illegal("linear smoothing lambdas must sum to 1");
        }
        return (words, corpus) -> IntStream.range(0, words.size())
                .mapToDouble(earlier ->
                        weights[earlier] * corpus.share(words.subList(words.size() - 1 - earlier, words.size())))
                .sum();
    }
}
