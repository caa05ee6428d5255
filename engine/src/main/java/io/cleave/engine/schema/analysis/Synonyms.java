package io.cleave.engine.schema.analysis;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.io.IOException;
import java.io.Reader;
import java.text.ParseException;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.core.FlattenGraphFilter;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.analysis.synonym.SynonymFilter;
import org.apache.lucene.analysis.synonym.SynonymGraphFilter;
import org.apache.lucene.analysis.synonym.SynonymMap;
import org.apache.lucene.analysis.synonym.WordnetSynonymParser;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionLengthAttribute;
import org.apache.lucene.analysis.tokenattributes.TypeAttribute;
import org.apache.lucene.util.CharsRef;
import org.apache.lucene.util.CharsRefBuilder;
import org.jspecify.annotations.Nullable;

/** One synonym filter. Its rules are in the settings, or in sets that it reads anew for each text. */
public final class Synonyms {
    static final String SETS = "synonyms_set";

    private static final int MAX_PAIRS = 4_000_000;

    /** Collections with the same analysis, such as those of one template, share what is built of a set. */
    private static final Cache<Object, SynonymMap> SHARED =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

    private final Object definitions;
    private final Chain before;
    private final boolean flattens;
    private final boolean expands;
    private final boolean lenient;
    private final boolean wordnet;
    private final boolean ignoresCase;
    private final List<String> setNames;
    private final SynonymSets sets;
    private final Chain.Filter filter;
    private volatile @Nullable Built built;

    private record Built(List<List<String>> sets, SynonymMap map) {}

    /** Under equal {@code definitions}, parts of the same name do the same. */
    Synonyms(Options options, Chain before, boolean flattens, SynonymSets sets, Object definitions) {
        this.definitions = definitions;
        this.before = before;
        this.flattens = flattens;
        this.sets = sets;
        boolean updateable = options.flag("updateable", false);
        expands = options.flag("expand", true);
        lenient = options.flag("lenient", updateable);
        ignoresCase = options.flag("ignore_case", false);
        wordnet = options.oneOf("format", "solr", "wordnet").equals("wordnet");
        setNames = options.strings(SETS);
        if (setNames.isEmpty()) {
            SynonymMap fixed = parse(options.strings("synonyms"), lenient);
            filter = new Chain.Filter(input -> apply(fixed, input), false, updateable);
        } else if (!updateable || wordnet) {
            throw options.refusal("has a [synonyms_set], and so needs [updateable] to be true, and the format [solr]");
        } else {
            filter = new Chain.Filter(Following::new, false, true);
        }
    }

    Chain.Filter filter() {
        return filter;
    }

    /** Refuses a rule that no analyser could read. */
    public static void checkRule(String rule) {
        String[] sides = rule.split("=>", -1);
        if (sides.length > 2
                || rule.lines().count() != 1
                || Stream.of(sides)
                        .flatMap(side -> Stream.of(side.split("(?<!\\\\),", -1)))
                        .anyMatch(String::isBlank)) {
            throw Errors.invalid(
                    "[%.200s] is not a synonym rule, such as [tv, television] or [i-pod => ipod]".formatted(rule));
        }
    }

    /** Refuses rules that would be too much for any filter. */
    public static void checkSize(List<String> rules) {
        var _ = pairs(rules, true);
    }

    /** Refuses a set that is missing, or that has a rule which a filter that is not lenient cannot use. */
    void checkSets() {
        for (String name : setNames) {
            if (sets.rulesOf(name) == null) {
                throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "synonyms set [%s] not found".formatted(name));
            }
        }
        List<String> rules = currentSets().stream().flatMap(List::stream).toList();
        checkSize(rules);
        if (!lenient) {
            var _ = MemoryAccount.temporarily(() -> parse(rules, false));
        }
    }

    private List<List<String>> currentSets() {
        return setNames.stream()
                .map(name -> requireNonNullElse(sets.rulesOf(name), List.<String>of()))
                .toList();
    }

    /** A search passes over a rule that it cannot use, since its caller could do nothing about it. */
    private SynonymMap current() {
        List<List<String>> now = currentSets();
        Built known = built;
        return known != null && isOf(known, now) ? known.map : rebuilt(now);
    }

    @SuppressWarnings("ReferenceEquality") // A set is the same list until it changes.
    private static boolean isOf(Built known, List<List<String>> now) {
        return IntStream.range(0, now.size()).allMatch(i -> known.sets.get(i) == now.get(i));
    }

    private synchronized SynonymMap rebuilt(List<List<String>> now) {
        Built known = built;
        if (known == null || !isOf(known, now)) {
            known = new Built(
                    now,
                    SHARED.get(
                            List.of(now, definitions, before.names(), expands, ignoresCase),
                            _ -> MemoryAccount.temporarily(() ->
                                    parse(now.stream().flatMap(List::stream).toList(), true))));
            built = known;
        }
        return known.map;
    }

    /** A rule pairs each of its words with each other. */
    private static long pairs(List<String> rules, boolean expands) {
        long pairs = rules.stream()
                .flatMap(String::lines)
                .mapToLong(rule -> Math.powExact(
                        rule.chars().filter(letter -> letter == ',').count() + 1,
                        expands || rule.contains("=>") ? 2 : 1))
                .sum();
        if (pairs > MAX_PAIRS) {
            throw Options.illegal("a filter may pair at most %d synonyms".formatted(MAX_PAIRS));
        }
        return pairs;
    }

    private SynonymMap parse(List<String> rules, boolean skipsBadWords) {
        MemoryAccount.current().charge(32 * pairs(rules, expands));
        String text = String.join("\n", rules);
        try (Analyzer analyzer = before.forSynonymRules()) {
            SynonymMap.Parser parser = wordnet
                    ? new WordnetSynonymParser(true, expands, analyzer)
                    : new SolrSynonymParser(true, expands, analyzer) {
                        @Override
                        public CharsRef analyze(String words, CharsRefBuilder reuse) throws IOException {
                            try {
                                return super.analyze(words, reuse);
                            } catch (IllegalArgumentException failure) {
                                if (!skipsBadWords) {
                                    throw failure;
                                }
                                return new CharsRef();
                            }
                        }

                        @Override
                        public void add(CharsRef from, CharsRef to, boolean keepsOriginal) {
                            if (from.length > 0 && to.length > 0) {
                                super.add(from, to, keepsOriginal);
                            }
                        }
                    };
            parser.parse(Reader.of(ignoresCase ? text.toLowerCase(Locale.ROOT) : text));
            return parser.build();
        } catch (IOException | ParseException | IndexOutOfBoundsException failure) {
            throw Options.illegal("a synonym filter has a bad rule: "
                    + requireNonNullElse(failure.getCause(), failure).getMessage());
        }
    }

    @SuppressWarnings(
            "deprecation") // For single words without gaps the older filter is exact, and puts the original first as
    // Elasticsearch
    // does.
    private TokenStream apply(SynonymMap map, TokenStream input) {
        if (map.fst == null) {
            return input;
        }
        if (flattens && map.maxHorizontalContext == 1 && before.onlyNormalizes()) {
            return new SynonymFilter(input, map, ignoresCase);
        }
        TokenStream graph = new SynonymGraphFilter(input, map, ignoresCase);
        return flattens ? new FlattenGraphFilter(graph) : graph;
    }

    /** Streams are pooled, so this one takes up the newest rules at the start of each text. */
    private final class Following extends TokenFilter {
        private TokenStream inner = input;
        private @Nullable SynonymMap used;

        Following(TokenStream input) {
            super(input);
            Stream.of(
                            CharTermAttribute.class,
                            PositionIncrementAttribute.class,
                            PositionLengthAttribute.class,
                            TypeAttribute.class,
                            OffsetAttribute.class)
                    .forEach(this::addAttribute);
        }

        @Override
        public void reset() throws IOException {
            SynonymMap map = current();
            if (!map.equals(used)) {
                inner = apply(map, input);
                used = map;
            }
            inner.reset();
        }

        @Override
        public boolean incrementToken() throws IOException {
            return inner.incrementToken();
        }

        @Override
        public void end() throws IOException {
            inner.end();
        }
    }
}
