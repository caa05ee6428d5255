package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.ExtendedAnalyzer;
import io.cleave.engine.schema.format.FieldFormats;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.JsonPaths;
import io.cleave.engine.support.json.Options;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.suggest.document.Completion104PostingsFormat;
import org.apache.lucene.search.suggest.document.CompletionAnalyzer;
import org.apache.lucene.search.suggest.document.ContextSuggestField;
import org.apache.lucene.search.suggest.document.SuggestField;
import org.jspecify.annotations.Nullable;

/** Weighted inputs, which each segment keeps in a transducer so that the heaviest with a prefix are found at once. */
final class CompletionField extends StructuredField implements Completing {
    private static final int MAX_CONTEXTS = 10;

    /** Lucene's suggester follows paths of bounded length, in bytes. */
    private static final int LONGEST_CONTEXT = 255;

    private static final FieldFormats FORMATS = new FieldFormats(new Completion104PostingsFormat(), null, null);

    private final CompletionAnalyzer indexAnalyzer;
    private final CompletionAnalyzer searchAnalyzer;
    private final int longest;
    private final List<SuggestContext> contexts = new ArrayList<>();

    CompletionField(FieldSpec spec) {
        super(spec, false);
        Options options = spec.options();
        boolean separators = options.flag("preserve_separators", true);
        boolean gaps = options.flag("preserve_position_increments", true);
        String analyzer = options.string("analyzer", "simple");
        indexAnalyzer =
                new CompletionAnalyzer(ExtendedAnalyzer.unpooled(spec.analysis().analyzer(analyzer)), separators, gaps);
        searchAnalyzer = new CompletionAnalyzer(
                ExtendedAnalyzer.unpooled(spec.analysis().analyzer(options.string("search_analyzer", analyzer))),
                separators,
                gaps);
        longest = options.integer("max_input_length", 50, 1, 1000);
        options.list("contexts").forEach(json -> contexts.add(SuggestContext.read(json, contexts.size())));
        if (contexts.size() > MAX_CONTEXTS) {
            throw options.refusal("may have at most %d contexts".formatted(MAX_CONTEXTS));
        }
    }

    @Override
    void addWhole(Object json, List<IndexableField> document, Surroundings around) {
        Object source =
                contexts.stream().anyMatch(context -> context.path() != null) ? Json.read(around.source()) : null;
        for (Object value : each(json)) {
            Options entry = Options.of(name(), value instanceof Map ? value : Map.of("input", value));
            int weight = entry.integer("weight", 1, 0, Integer.MAX_VALUE);
            CharSequence[] within = contextsOf(entry.object("contexts"), source);
            for (String input : entry.strings("input")) {
                if (!input.isBlank()) {
                    emit(
                            encode(
                                    input.substring(
                                            0,
                                            input.offsetByCodePoints(
                                                    0, Math.min(longest, input.codePointCount(0, input.length())))),
                                    weight,
                                    within),
                            document);
                }
            }
            entry.done();
        }
    }

    private CharSequence[] contextsOf(Options given, @Nullable Object source) {
        Set<String> all = new TreeSet<>();
        for (SuggestContext context : contexts) {
            context.indexed(given.take(context.name())).forEach(all::add);
            String path = context.path();
            if (path != null) {
                JsonPaths.valuesAt(source, path).stream()
                        .flatMap(context::indexed)
                        .forEach(all::add);
            }
        }
        given.done();
        if (all.isEmpty() && !contexts.isEmpty()) {
            throw Options.illegal("Contexts are mandatory in context enabled completion field [%s]".formatted(name()));
        }
        if (all.stream().anyMatch(context -> context.length() > LONGEST_CONTEXT)) {
            throw Options.illegal("a context must have fewer than %d characters".formatted(LONGEST_CONTEXT));
        }
        return all.toArray(CharSequence[]::new);
    }

    /** It brings the analyser of the mapping that parsed it. */
    private IndexableField encode(String input, int weight, CharSequence[] within) {
        try {
            return contexts.isEmpty()
                    ? new SuggestField(name(), input, weight) {
                        @Override
                        public TokenStream tokenStream(Analyzer ofWriter, TokenStream reuse) {
                            return super.tokenStream(indexAnalyzer, reuse);
                        }
                    }
                    : new ContextSuggestField(name(), input, weight, within) {
                        @Override
                        public TokenStream tokenStream(Analyzer ofWriter, TokenStream reuse) {
                            return super.tokenStream(indexAnalyzer, reuse);
                        }
                    };
        } catch (IllegalArgumentException reservedCharacter) {
            throw Options.illegal(String.valueOf(reservedCharacter.getMessage()));
        }
    }

    @Override
    public CompletionAnalyzer prefixAnalyzer() {
        return searchAnalyzer;
    }

    @Override
    public List<SuggestContext> contexts() {
        return contexts;
    }

    @Override
    public FieldFormats formats() {
        return FORMATS;
    }
}
