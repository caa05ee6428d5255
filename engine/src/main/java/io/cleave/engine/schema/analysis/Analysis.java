package io.cleave.engine.schema.analysis;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.json.Options;
import io.cleave.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.core.KeywordAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.jspecify.annotations.Nullable;

/** The analysers and normalizers of one collection: the built-in ones, and those that its settings define. */
public final class Analysis {
    private static final int MAX_FILTERS = 256;
    private static final String PREFIX = "index.analysis.";
    private static final Set<String> KINDS = Set.of("analyzer", "normalizer", "tokenizer", "filter", "char_filter");

    /** Where a part that is only named differs from one that is defined without options. */
    private static final Map<String, Map<String, Object>> PRESETS =
            Map.of("filter.edge_ngram", Map.of("type", "edge_ngram", "max_gram", 1));

    private static final List<String> IMPLIED = List.of(
            "tokenizer.standard",
            "tokenizer.keyword",
            "tokenizer.letter",
            "tokenizer.icu_tokenizer",
            "filter.lowercase",
            "filter.asciifolding",
            "filter.icu_folding");

    /** Its terms are short and its offsets ascend, so Lucene indexes whatever it makes. */
    public static final Analyzer STANDARD = new PooledAnalyzer(new StandardAnalyzer());

    public static final Analyzer KEYWORD = new PooledAnalyzer(new KeywordAnalyzer());

    /** Options by kind and name, as in {@code filter.my_stop}. */
    private final Map<String, Map<String, Object>> defined = new TreeMap<>();

    private final Map<String, Analyzer> built = new ConcurrentHashMap<>();

    /** Those of the settings. It is complete once they have all been built. */
    private final List<Synonyms> synonyms = new ArrayList<>();

    private boolean complete;
    private final SynonymSets sets;

    private Analysis(SynonymSets sets) {
        this.sets = sets;
    }

    /** Builds everything that the settings define, so that a mistake is refused now and not at the first document. */
    public static Analysis of(Map<String, Object> settings, SynonymSets sets) {
        Analysis analysis = new Analysis(sets);
        settings.forEach((key, value) -> {
            if (key.startsWith(PREFIX)) {
                String[] parts = key.substring(PREFIX.length()).split("\\.", 3);
                if (parts.length < 3 || !KINDS.contains(parts[0])) {
                    throw Options.illegal("unknown setting [%s]".formatted(key));
                }
                analysis.defined
                        .computeIfAbsent(parts[0] + "." + parts[1], _ -> new HashMap<>())
                        .put(parts[2], value);
            }
        });
        for (String key : analysis.defined.keySet()) {
            String kind = key.substring(0, key.indexOf('.'));
            String name = key.substring(kind.length() + 1);
            var _ = switch (kind) {
                case "analyzer" -> analysis.analyzer(name);
                case "normalizer" -> analysis.normalizer(name);
                default -> analysis.chain(Options.of(name, Map.of(kind, name)), "whitespace");
            };
        }
        analysis.complete = true;
        return analysis;
    }

    public static Analysis of(Map<String, Object> settings) {
        return of(settings, SynonymSets.NONE);
    }

    /** The analysis of other settings, with the same sets of synonyms. */
    public Analysis with(Map<String, Object> settings) {
        return of(settings, sets);
    }

    /** The sets of synonyms that these settings name. */
    public static Set<String> synonymSetsIn(Map<String, Object> settings) {
        return settings.entrySet().stream()
                .filter(setting ->
                        setting.getKey().startsWith(PREFIX) && setting.getKey().endsWith("." + Synonyms.SETS))
                .flatMap(setting -> Options.asList(setting.getValue()).stream())
                .map(Object::toString)
                .collect(Collectors.toSet());
    }

    /** Refuses a set of synonyms that is missing, or that a filter cannot use. */
    public void checkSynonymSets() {
        synonyms.forEach(Synonyms::checkSets);
    }

    /** The analysers that have an {@code updateable} filter. */
    public List<String> updateableAnalyzers() {
        return defined.keySet().stream()
                .filter(key -> key.startsWith("analyzer."))
                .map(key -> key.substring("analyzer.".length()))
                .filter(name -> isForSearchOnly(analyzer(name)))
                .toList();
    }

    /** Every definition that an analyser or a normalizer depends on. Two with equal recipes make the same terms. */
    public Map<String, Map<String, Object>> recipe(String kind, String name) {
        Map<String, Map<String, Object>> recipe = new HashMap<>();
        addToRecipe(kind + "." + name, recipe);
        // The built-in chains name these parts, which a collection may define anew.
        if (!recipe.isEmpty() || !Set.of("standard", "default").contains(name)) {
            IMPLIED.forEach(part -> addToRecipe(part, recipe));
        }
        return recipe;
    }

    private void addToRecipe(String key, Map<String, Map<String, Object>> recipe) {
        Map<String, Object> definition = defined.get(key);
        if (definition != null && recipe.put(key, definition) == null) {
            KINDS.forEach(kind ->
                    Options.asList(definition.get(kind)).forEach(part -> addToRecipe(kind + "." + part, recipe)));
            Options.asList(definition.get("filters"))
                    .forEach(branch -> NestingFilters.namesIn(branch.toString())
                            .forEach(part -> addToRecipe("filter." + part, recipe)));
        }
    }

    public boolean definesAnalyzer(String name) {
        return defined.containsKey("analyzer." + name);
    }

    public Analyzer analyzer(String name) {
        if (!definesAnalyzer(name) && (name.equals("standard") || name.equals("default"))) {
            return STANDARD;
        }
        return built.computeIfAbsent(
                "analyzer." + name,
                _ -> new PooledAnalyzer(
                        build("analyzer", name, (type, options) -> Analyzers.create(type, options, this))
                                .make()));
    }

    /** At most how many terms of ordinary length the analyser makes for each character, or infinity if nobody can say. */
    public static double termsPerCharacter(Analyzer analyzer) {
        Chain chain = STANDARD.equals(analyzer) ? null : chainOf(analyzer);
        return chain == null ? 1 : chain.termsPerCharacter();
    }

    /** The analyser's parts, if it is a custom one. */
    public static @Nullable Chain chainOf(Analyzer analyzer) {
        return (analyzer instanceof PooledAnalyzer pooled ? pooled.getWrappedAnalyzer("") : analyzer)
                        instanceof Chain chain
                ? chain
                : null;
    }

    public static boolean isForSearchOnly(Analyzer analyzer) {
        Chain chain = chainOf(analyzer);
        return chain != null && chain.isForSearchOnly();
    }

    public Analyzer normalizer(String name) {
        return built.computeIfAbsent(
                "normalizer." + name,
                _ -> new PooledAnalyzer(
                        build("normalizer", name, this::normalizer).make()));
    }

    private Analyzer normalizer(String type, Options options) {
        if (options.has("tokenizer")) {
            throw options.refusal("is a normalizer, and so cannot have a [tokenizer]");
        }
        Chain chain = switch (type) {
            case "custom" -> chain(options, "keyword");
            case "lowercase" -> chain(Options.of(type, Map.of("filter", type)), "keyword");
            default -> throw Options.illegal("the normalizer [%s] is not defined".formatted(type));
        };
        if (!chain.onlyNormalizes()) {
            throw options.refusal("is a normalizer, and so may only have filters that work letter by letter");
        }
        return chain;
    }

    /** Reads {@code char_filter}, {@code tokenizer} and {@code filter}. Each part is a name or a definition. */
    public Chain chain(Options options, String defaultTokenizer) {
        Object tokenizer = requireNonNullElse(options.take("tokenizer"), defaultTokenizer);
        List<Object> filters = new ArrayList<>(options.list("filter"));
        List<Object> charFilters = options.list("char_filter");
        if (filters.size() + charFilters.size() > MAX_FILTERS) {
            throw options.refusal("may have at most %d filters".formatted(MAX_FILTERS));
        }
        if (Map.of("type", "lowercase")
                .equals(
                        tokenizer instanceof Map
                                ? tokenizer
                                : defined.getOrDefault("tokenizer." + tokenizer, Map.of("type", tokenizer)))) {
            tokenizer = "letter";
            filters.addFirst("lowercase");
        }
        Chain chain = new Chain(
                charFilters.stream()
                        .map(part -> build("char_filter", part, Tokenizers::charFilter))
                        .toList(),
                build("tokenizer", tokenizer, Tokenizers::tokenizer),
                List.of());
        for (Object filter : filters) {
            Chain before = chain;
            chain = before.then(build("filter", filter, (type, given) -> filter(type, given, before)));
        }
        try {
            // Lucene checks most arguments only as it builds a stream.
            chain.createComponents("");
        } catch (IllegalArgumentException failure) {
            throw options.refusal("is invalid: " + failure.getMessage());
        }
        return chain;
    }

    /** Builds a filter to follow a chain, through which synonym rules pass too. */
    private Chain.Filter filter(String type, Options options, Chain before) {
        if (NestingFilters.TYPES.contains(type)) {
            return NestingFilters.filter(
                    type,
                    options,
                    part -> build("filter", part, (innerType, given) -> {
                                if (NestingFilters.TYPES.contains(innerType)) {
                                    throw options.refusal("cannot run a filter of type [%s]".formatted(innerType));
                                }
                                return filter(innerType, given, before);
                            })
                            .make());
        }
        if (!type.equals("synonym") && !type.equals("synonym_graph")) {
            return TokenFilters.filter(type, options);
        }
        Synonyms made = new Synonyms(options, before, type.equals("synonym"), sets, complete ? new Object() : defined);
        if (complete) {
            made.checkSets();
        } else {
            synonyms.add(made);
        }
        return made.filter();
    }

    private <T> Chain.Step<T> build(String kind, Object part, BiFunction<String, Options, T> factory) {
        Object definition =
                part instanceof Map ? part : defined.getOrDefault(kind + "." + part, PRESETS.get(kind + "." + part));
        Options options =
                new Options(part instanceof Map ? kind : part.toString(), definition, ErrorCode.ILLEGAL_ARGUMENT);
        String type = definition == null
                ? part.toString()
                : kind.equals("analyzer") || kind.equals("normalizer")
                        ? options.string("type", "custom")
                        : options.requiredString("type");
        try {
            T made = factory.apply(type, options);
            options.done();
            return new Chain.Step<>(part instanceof Map ? "__anonymous__" + type : part.toString(), type, made);
        } catch (IllegalArgumentException failure) {
            throw options.refusal("is invalid: " + failure.getMessage());
        }
    }
}
