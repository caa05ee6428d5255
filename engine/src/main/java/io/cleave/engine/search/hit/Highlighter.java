package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.schema.mapping.WriterSetup;
import io.cleave.engine.schema.source.SourceValues;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.text.BreakIterator;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.uhighlight.UnifiedHighlighter;
import org.apache.lucene.search.uhighlight.WholeBreakIterator;
import org.apache.lucene.util.BytesRef;

/** The {@code highlight} of a search. It analyses each hit's source again, so the index needs no offsets. */
final class Highlighter {
    private static final int MAX_ANALYSED = 1_000_000;
    private static final String BETWEEN_VALUES = "\0";

    private record Field(
            TermField field,
            Query query,
            UnifiedHighlighter unified,
            Fragments fragments,
            int count,
            int noMatchSize,
            boolean byScore,
            int maxAnalysed,
            int longest) {}

    private final Map<String, Field> fields = new LinkedHashMap<>();
    private final SourceValues values;

    Highlighter(Object json, Query query, QueryContext context) {
        Options common = Options.of("highlight", json);
        List<Object> requests = common.list("fields");
        Map<String, Object> defaults = common.entries();
        for (Object request : requests) {
            Options.of("fields", request).entries().forEach((pattern, own) -> {
                Map<String, Object> merged = new HashMap<>(defaults);
                merged.putAll(Options.of(pattern, own).entries());
                context.mapping().byName(pattern).forEach((name, field) -> {
                    if (field.hasTerms()
                            && (field.isStored() || context.mapping().showsSource())) {
                        fields.put(name, parse(field.terms(), Options.of("highlight", merged), query, context));
                    }
                });
            });
        }
        values = new SourceValues(
                context.mapping(),
                fields.entrySet().stream()
                        .map(each -> new SourceValues.Wanted(each.getKey(), each.getValue().field, ValueFormat.TEXT))
                        .toList());
    }

    private static Field parse(TermField field, Options options, Query searched, QueryContext context) {
        String type = options.oneOf("type", "unified", "plain", "fvh");
        List<TermField> matched = options.strings("matched_fields").stream()
                .map(context.mapping()::termField)
                .filter(other -> other != null && !other.equals(field))
                .toList();
        options.acceptHints("force_source", "phrase_limit");
        boolean styled = options.oneOf("tags_schema", "default", "styled").equals("styled");
        String open = options.strings("pre_tags").stream().findFirst().orElse(styled ? "<em class=\"hlt1\">" : "<em>");
        String close = options.strings("post_tags").stream().findFirst().orElse("</em>");
        int count = options.integer("number_of_fragments", 5, 0, Integer.MAX_VALUE);
        int given = options.integer("fragment_size", 100);
        int size = count == 0 || !field.isTokenized() ? 0 : Math.max(0, given);
        String scanner = options.oneOf("boundary_scanner", "sentence", "word", "chars");
        boolean words = scanner.equals("word");
        Fragments.Edges marks = Fragments.Edges.near(
                options.string("boundary_chars", ".,!? \t\n"),
                options.integer("boundary_max_scan", 20, 0, Integer.MAX_VALUE));
        boolean byMarks = scanner.equals("chars")
                || (type.equals("fvh") && !options.has("boundary_scanner") && options.has("boundary_chars"));
        // Both ways of the plain highlighter ask for fragments of about the given size.
        options.oneOf("fragmenter", "span", "simple");
        Locale locale = Locale.forLanguageTag(options.string("boundary_scanner_locale", ""));
        Fragments fragments = new Fragments(
                open,
                close,
                size,
                byMarks ? marks : Fragments.Edges.WORDS,
                options.oneOf("encoder", "default", "html").equals("html"));
        boolean anyField = !options.flag("require_field_match", true);
        UnifiedHighlighter.Builder builder = UnifiedHighlighter.builderWithoutSearcher(
                        matched.isEmpty() ? field.indexAnalyzer() : WriterSetup.analyzer(context::mapping))
                .withMaskedFieldsFunc(_ -> matched.stream().map(TermField::name).collect(Collectors.toSet()))
                .withWeightMatches(false)
                // Either would have Lucene index the value in memory, and a wildcard's may be too long for that.
                .withPassageRelevancyOverSpeed(!field.hasImmenseValues())
                .withHighlightPhrasesStrictly(!field.hasImmenseValues())
                .withMaxLength(MAX_ANALYSED)
                .withMaxNoHighlightPassages(0)
                .withFormatter(fragments)
                .withBreakIterator(() -> count == 0 || !field.isTokenized()
                        ? new WholeBreakIterator()
                        : words ? BreakIterator.getWordInstance(locale) : new SentenceRuns(locale, size));
        UnifiedHighlighter unified = (anyField ? builder.withFieldMatcher(_ -> true) : builder).build();
        // As in Elasticsearch, the collection's limit is for text that has no offsets to highlight it by.
        Map<String, Object> definition = context.mapping().definitionOf(field);
        boolean offsets = !type.equals("plain")
                && (definition.get("index_options") + " " + definition.get("term_vector")).contains("offsets");
        int limit = context.mapping().limit("index.highlight.max_analyzed_offset", Integer.MAX_VALUE);
        int longest = (offsets || options.has("max_analyzed_offset")) ? Integer.MAX_VALUE : limit;
        // -1 asks to stop at the collection's limit.
        int analysed = options.integer("max_analyzed_offset", MAX_ANALYSED, -1, Integer.MAX_VALUE);
        if (analysed == 0) {
            throw options.refusal("needs a positive number or -1 for [max_analyzed_offset]");
        }
        Field parsed = new Field(
                field,
                HighlightedParts.of(
                        options.has("highlight_query") ? context.build(options.required("highlight_query")) : searched),
                unified,
                fragments,
                count == 0 ? Integer.MAX_VALUE : count,
                options.integer("no_match_size", 0, 0, Integer.MAX_VALUE),
                options.oneOf("order", "none", "score").equals("score"),
                Math.min(MAX_ANALYSED, analysed < 0 ? limit : analysed),
                longest);
        options.done();
        return parsed;
    }

    /** The fragments of each field that has any. */
    Map<String, List<String>> highlight(BytesRef source) throws IOException {
        Map<String, List<String>> highlights = new LinkedHashMap<>();
        for (Map.Entry<String, List<Object>> texts : values.read(source).entrySet()) {
            List<String> fragments = highlight(requireNonNull(fields.get(texts.getKey())), texts.getValue());
            if (!fragments.isEmpty()) {
                highlights.put(texts.getKey(), fragments);
            }
        }
        return highlights;
    }

    private static List<String> highlight(Field field, List<Object> texts) throws IOException {
        String joined = texts.stream().map(Object::toString).collect(Collectors.joining(BETWEEN_VALUES));
        if (joined.length() > field.longest) {
            throw Options.illegal(
                    "The length [%d] of field [%s] exceeds the [index.highlight.max_analyzed_offset] limit [%d]: give the highlight a [max_analyzed_offset]"
                            .formatted(joined.length(), field.field.name(), field.longest));
        }
        String content = joined.substring(0, Math.min(joined.length(), field.maxAnalysed));
        if (field.unified.highlightWithoutSearcher(
                                field.field.name(), field.query, content, Math.min(field.count, content.length() + 1))
                        instanceof Fragments.All(var found)
                && !found.isEmpty()) {
            Stream<Fragments.Fragment> ordered = field.byScore
                    ? found.stream()
                            .sorted(Comparator.comparingDouble(Fragments.Fragment::score)
                                    .reversed())
                    : found.stream();
            return ordered.limit(field.count).map(Fragments.Fragment::text).toList();
        }
        return field.noMatchSize == 0
                ? List.of()
                : List.of(field.fragments.beginning(texts.getFirst().toString(), field.noMatchSize));
    }
}
