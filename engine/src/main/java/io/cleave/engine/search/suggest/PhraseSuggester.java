package io.cleave.engine.search.suggest;

import com.google.common.collect.Lists;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.search.query.SideSearches;
import io.cleave.engine.search.term.TermCounts;
import io.cleave.engine.search.term.TermProbe;
import io.cleave.engine.search.term.Token;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.lucene.analysis.shingle.ShingleFilter;
import org.apache.lucene.index.Term;
import org.jspecify.annotations.Nullable;

/**
 * Corrects a phrase as a whole. A correction's score is how like the typed words its own are, times how likely those are in that order.
 *
 * @param gram the most words that the field joins into one term, or 0 to see that from its analyser
 * @param realWords how likely it is that a word was meant as it was typed
 * @param tags go around changed words, if there are any
 */
record PhraseSuggester(
        String text,
        String field,
        @Nullable String analyzer,
        int size,
        int gram,
        double realWords,
        double confidence,
        double mostErrors,
        int mostWords,
        String separator,
        LanguageModel model,
        List<Spelling> generators,
        List<String> tags,
        @Nullable Collation collation)
        implements Suggester {
    private static final int BEAM = 256;
    private static final int MAX_SHINGLES = 50_000;

    private record Choice(String text, double likeness, boolean changed) {}

    /** The score is a logarithm. */
    private record Phrase(List<Choice> words, double score) {
        long errors() {
            return errorsIn(words);
        }
    }

    static Suggester read(String text, Options options) {
        String field = options.requiredString("field");
        int size = options.integer("size", 5, 1, Suggestions.MAX_SIZE);
        List<Spelling> generators = new ArrayList<>();
        for (Object json : options.has("direct_generator")
                ? options.list("direct_generator")
                : List.<Object>of(Map.of("field", field))) {
            Options generator = Options.of("direct_generator", json);
            generators.add(Spelling.read(generator));
            generator.done();
        }
        Options highlight = options.object("highlight");
        List<String> tags = highlight.keys().isEmpty()
                ? List.of()
                : List.of(highlight.requiredString("pre_tag"), highlight.requiredString("post_tag"));
        highlight.done();
        options.acceptHints("shard_size");
        options.oneOf("force_unigrams", "true");
        return new PhraseSuggester(
                text,
                field,
                options.string("analyzer"),
                size,
                options.integer("gram_size", 0, 1, Integer.MAX_VALUE),
                options.number("real_word_error_likelihood", 0.95),
                options.number("confidence", 1),
                options.number("max_errors", 0.5),
                options.integer("token_limit", 10, 1, 64),
                options.string("separator", " "),
                LanguageModel.read(options.object("smoothing")),
                generators,
                tags,
                options.has("collate") ? Collation.read(options.object("collate")) : null);
    }

    @Override
    public String type() {
        return "phrase";
    }

    @Override
    public List<Lead> gather(Suggestions.Site site) throws IOException {
        TermField mapped = site.termField(field);
        if (mapped == null) {
            return List.of();
        }
        List<Token> tokens = site.tokens(mapped, analyzer, text);
        int longest = gram > 0
                ? gram
                : Token.of(mapped.indexAnalyzer(), field, List.of(text), 0).stream()
                        .mapToInt(Token::span)
                        .max()
                        .orElse(1);
        Map<Integer, Lead.Word> byPosition = new TreeMap<>();
        tokens.stream()
                .filter(token -> !token.type().equals(ShingleFilter.DEFAULT_TOKEN_TYPE))
                .forEach(token -> byPosition.putIfAbsent(
                        token.position(),
                        new Lead.Word(mapped.name(), token.text(), token.start(), token.end(), Math.min(3, longest))));
        if (byPosition.isEmpty() && !tokens.isEmpty()) {
            throw Options.illegal("At least one unigram is required but all tokens were ngrams");
        }
        List<Lead> leads = new ArrayList<>();
        for (Lead.Word word : byPosition.size() > mostWords ? List.<Lead.Word>of() : byPosition.values()) {
            leads.add(word);
            for (int i = 0; i < generators.size(); i++) {
                leads.addAll(generators.get(i).gather(word, i, site));
            }
        }
        return leads;
    }

    @Override
    public List<Object> choose(List<Lead> leads, TermCounts counts, SideSearches side) {
        // Collections that analyse the text differently offer several words for one place.
        Map<Integer, Lead.Word> byStart = new TreeMap<>();
        Lead.Word.among(leads).forEach(word -> byStart.putIfAbsent(word.start(), word));
        List<Lead.Word> words = List.copyOf(byStart.values());
        List<List<Choice>> choices =
                words.stream().map(word -> choicesFor(word, leads, counts)).toList();
        List<Object> options = new ArrayList<>();
        if (choices.stream().anyMatch(some -> some.size() > 1)) {
            for (Phrase phrase : corrections(choices, words.getFirst(), side)) {
                Map<String, Object> option = describe(phrase);
                if (collation == null || collation.admits(option, side)) {
                    options.add(option);
                }
            }
        }
        return List.of(Suggester.entry(text, 0, text.length(), options));
    }

    /** The word as it was typed comes first. */
    private List<Choice> choicesFor(Lead.Word word, List<Lead> leads, TermCounts counts) {
        Map<String, Choice> choices =
                new LinkedHashMap<>(Map.of(word.text(), new Choice(word.text(), realWords, false)));
        for (int i = 0; i < generators.size(); i++) {
            generators
                    .get(i)
                    .choose(word, i, leads, counts)
                    .forEach(candidate -> choices.putIfAbsent(
                            candidate.text(), new Choice(candidate.text(), candidate.score(), true)));
        }
        return List.copyOf(choices.values());
    }

    private static long errorsIn(List<Choice> words) {
        return words.stream().filter(Choice::changed).count();
    }

    private List<Phrase> corrections(List<List<Choice>> choices, Lead.Word first, SideSearches side) {
        long allowed = Math.max(1, mostErrors >= 1 ? (long) mostErrors : Math.round(mostErrors * choices.size()));
        LanguageModel.Corpus corpus = new LanguageModel.Corpus(first.field(), separator, new TermCounts());
        corpus.counts().add(side.count(new TermProbe.Listed(shingles(choices, first.gram(), corpus))));
        Phrase typed = new Phrase(List.of(), 0);
        List<Phrase> best = List.of(typed);
        for (List<Choice> next : choices) {
            typed = extend(typed, next.getFirst(), first.gram(), corpus);
            best = Stream.concat(
                            Stream.of(typed),
                            best.stream()
                                    .flatMap(phrase ->
                                            next.stream().map(choice -> extend(phrase, choice, first.gram(), corpus)))
                                    .filter(phrase -> phrase.errors() > 0 && phrase.errors() <= allowed)
                                    .sorted(Comparator.comparingDouble(Phrase::score)
                                            .reversed())
                                    .limit(BEAM))
                    .toList();
        }
        double least = Math.exp(typed.score) * confidence;
        return best.stream()
                .skip(1)
                .filter(phrase -> Math.exp(phrase.score) > least)
                .limit(size)
                .toList();
    }

    /** Every run of words whose count a score may need. */
    private static List<Term> shingles(List<List<Choice>> choices, int gram, LanguageModel.Corpus corpus) {
        Set<Term> terms = new HashSet<>();
        for (int start = 0; start < choices.size(); start++) {
            for (int end = start + 1; end <= Math.min(choices.size(), start + gram); end++) {
                for (List<Choice> run : Lists.cartesianProduct(choices.subList(start, end))) {
                    if (terms.add(corpus.termOf(Lists.transform(run, Choice::text))) && terms.size() > MAX_SHINGLES) {
                        throw Options.illegal(
                                "a phrase suggester may weigh at most %d runs of words: give its generators a smaller [size]"
                                        .formatted(MAX_SHINGLES));
                    }
                }
            }
        }
        return List.copyOf(terms);
    }

    private Phrase extend(Phrase phrase, Choice next, int order, LanguageModel.Corpus corpus) {
        List<Choice> words =
                Stream.concat(phrase.words.stream(), Stream.of(next)).toList();
        List<String> last =
                Lists.transform(words.subList(Math.max(0, words.size() - order), words.size()), Choice::text);
        return new Phrase(words, phrase.score + Math.log10(next.likeness * model.likelihood(last, corpus)));
    }

    private Map<String, Object> describe(Phrase phrase) {
        Map<String, Object> option = new LinkedHashMap<>();
        option.put("text", String.join(separator, Lists.transform(phrase.words, Choice::text)));
        if (!tags.isEmpty()) {
            option.put(
                    "highlighted",
                    phrase.words.stream()
                            .map(word -> word.changed ? tags.getFirst() + word.text + tags.getLast() : word.text)
                            .collect(Collectors.joining(separator))
                            .replace(tags.getLast() + separator + tags.getFirst(), separator));
        }
        option.put("score", (float) Math.exp(phrase.score));
        return option;
    }
}
