package io.cleave.engine.search.suggest;

import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.search.term.TermCounts;
import io.cleave.engine.search.term.Token;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.FuzzyQuery;
import org.apache.lucene.search.spell.JaroWinklerDistance;
import org.apache.lucene.search.spell.LevenshteinDistance;
import org.apache.lucene.search.spell.LuceneLevenshteinDistance;
import org.apache.lucene.search.spell.NGramDistance;
import org.apache.lucene.search.spell.StringDistance;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * Finds the terms of a field that a word may be a misspelling of. A frequency below 1 is a share of all documents.
 *
 * @param before names an analyser for the word, and {@code after} one for the terms
 */
record Spelling(
        String field,
        int size,
        Mode mode,
        boolean byFrequency,
        int edits,
        int prefix,
        int shortest,
        double leastFrequency,
        double mostFrequency,
        double accuracy,
        StringDistance distance,
        @Nullable String before,
        @Nullable String after) {
    private static final int MOST_VARIANTS = 5000;
    private static final int LONGEST_WORD = 255;

    /** Which words get suggestions: those that no document has, all but only more frequent terms, or all. */
    enum Mode {
        MISSING,
        POPULAR,
        ALWAYS
    }

    record Candidate(String text, float score, long documents) {}

    static Spelling read(Options options) {
        options.acceptHints("shard_size", "max_inspections");
        return new Spelling(
                options.requiredString("field"),
                options.integer("size", 5, 1, Suggestions.MAX_SIZE),
                options.choice("suggest_mode", Mode.MISSING),
                options.oneOf("sort", "score", "frequency").equals("frequency"),
                options.integer("max_edits", 2, 1, 2),
                options.integer("prefix_length", 1, 0, Integer.MAX_VALUE),
                options.integer("min_word_length", 4, 1, Integer.MAX_VALUE),
                options.number("min_doc_freq", 0),
                options.number("max_term_freq", 0.01),
                options.number("accuracy", 0.5),
                switch (options.oneOf(
                        "string_distance", "internal", "damerau_levenshtein", "levenshtein", "jaro_winkler", "ngram")) {
                    case "levenshtein" -> new LevenshteinDistance();
                    case "jaro_winkler" -> new JaroWinklerDistance();
                    case "ngram" -> new NGramDistance();
                    default -> new LuceneLevenshteinDistance();
                },
                options.string("pre_filter"),
                options.string("post_filter"));
    }

    /** Counts the word and all its variants. */
    List<Lead> gather(Lead.Word word, int generator, Suggestions.Site site) throws IOException {
        TermField mapped = site.termField(field);
        String asked = filtered(word.text(), before, site);
        int length = asked.codePointCount(0, asked.length());
        if (mapped == null
                || (site.counter().count(new Term(mapped.name(), asked)) && mode == Mode.MISSING)
                || length < shortest
                || length > LONGEST_WORD
                || !site.searcher().hasTime()) {
            return List.of();
        }
        List<Lead> variants = new ArrayList<>();
        for (BytesRef term : site.counter()
                .first(mapped.name(), FuzzyQuery.getFuzzyAutomaton(asked, edits, prefix, true), null, MOST_VARIANTS)) {
            String text = term.utf8ToString();
            if (!text.equals(asked)
                    && distance.getDistance(asked, text) >= accuracy
                    && site.counter().count(new Term(mapped.name(), term))) {
                variants.add(
                        new Lead.Variant(word, generator, mapped.name(), asked, text, filtered(text, after, site)));
            }
        }
        return variants;
    }

    private String filtered(String word, @Nullable String analyzer, Suggestions.Site site) {
        return analyzer == null
                ? word
                : Token.of(site.mapping().analysis().analyzer(analyzer), field, List.of(word), 0).stream()
                        .map(Token::text)
                        .findFirst()
                        .orElse(word);
    }

    /** The best of the variants that all parts have found. */
    List<Candidate> choose(Lead.Word word, int generator, List<Lead> leads, TermCounts counts) {
        Comparator<Candidate> byScore = Comparator.comparingDouble(Candidate::score);
        Comparator<Candidate> byCount = Comparator.comparingLong(Candidate::documents);
        return leads.stream()
                .flatMap(lead -> lead instanceof Lead.Variant variant
                                && variant.generator() == generator
                                && variant.word().equals(word)
                        ? Stream.of(variant)
                        : Stream.empty())
                .distinct()
                .filter(variant -> admits(
                        counts.of(new Term(variant.field(), variant.asked())).documents(),
                        counts.of(new Term(variant.field(), variant.term())).documents(),
                        counts.documents()))
                .map(variant -> new Candidate(
                        variant.text(),
                        distance.getDistance(variant.asked(), variant.term()),
                        counts.of(new Term(variant.field(), variant.term())).documents()))
                .sorted((byFrequency ? byCount.thenComparing(byScore) : byScore.thenComparing(byCount))
                        .reversed()
                        .thenComparing(Candidate::text))
                .limit(size)
                .toList();
    }

    private boolean admits(long ofWord, long ofVariant, long documents) {
        return ofVariant >= (leastFrequency < 1 ? Math.floor(leastFrequency * documents) : leastFrequency)
                && !isCommon(ofWord, documents)
                && switch (mode) {
                    case MISSING -> ofWord == 0;
                    case POPULAR -> ofVariant > ofWord;
                    case ALWAYS -> true;
                };
    }

    private boolean isCommon(long ofWord, long documents) {
        return ofWord > (mostFrequency < 1 ? Math.ceil(mostFrequency * documents) : mostFrequency);
    }
}
