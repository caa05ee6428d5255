package io.cleave.engine.search.term;

import io.cleave.engine.support.json.Options;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.Set;
import org.apache.lucene.index.Term;

/** Chooses the terms that say most about a text: those that are frequent in it, and rare elsewhere. */
public record TermChoice(
        int most,
        int leastFrequency,
        int mostFrequency,
        int leastDocuments,
        int mostDocuments,
        int shortest,
        int longest,
        Set<String> stopWords) {
    public static TermChoice read(Options options, int most, int leastFrequency, int leastDocuments) {
        int longest = options.integer("max_word_length", 0);
        return new TermChoice(
                most,
                options.integer("min_term_freq", leastFrequency),
                options.integer("max_term_freq", Integer.MAX_VALUE),
                Math.max(1, options.integer("min_doc_freq", leastDocuments)),
                options.integer("max_doc_freq", Integer.MAX_VALUE),
                options.integer("min_word_length", 0),
                longest <= 0 ? Integer.MAX_VALUE : longest,
                Set.copyOf(options.strings("stop_words")));
    }

    /** The chosen terms with their weights, the heaviest first. */
    public SequencedMap<Term, Double> best(Map<Term, Integer> frequencies, TermCounts counts) {
        SequencedMap<Term, Double> best = new LinkedHashMap<>();
        frequencies.entrySet().stream()
                .filter(term -> admits(
                        term.getKey().text(),
                        term.getValue(),
                        counts.of(term.getKey()).documents()))
                .map(term -> Map.entry(term.getKey(), term.getValue() * counts.rarity(term.getKey())))
                .sorted(Map.Entry.<Term, Double>comparingByValue().reversed().thenComparing(Map.Entry.comparingByKey()))
                .limit(most)
                .forEachOrdered(term -> best.put(term.getKey(), term.getValue()));
        return best;
    }

    private boolean admits(String word, int frequency, long documents) {
        return frequency >= leastFrequency
                && frequency <= mostFrequency
                && documents >= leastDocuments
                && documents <= mostDocuments
                && word.length() >= shortest
                && word.length() <= longest
                && !stopWords.contains(word);
    }
}
