package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.analysis.Chain;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionLengthAttribute;
import org.apache.lucene.analysis.tokenattributes.TypeAttribute;

/** The tokens that an analyser makes of some texts, as {@code _analyze} shows them. */
public final class TokenReport {
    private static final int POSITION_GAP = 100;

    /** Every token shows these under other names. */
    private static final Set<Class<?>> PLAIN = Set.of(
            CharTermAttribute.class, OffsetAttribute.class, TypeAttribute.class, PositionIncrementAttribute.class);

    private final List<String> texts;
    private final boolean explains;
    private final List<String> attributes;
    private final int limit;

    private TokenReport(Options options, Mapping mapping) {
        if (!options.has("text")) {
            throw Errors.invalid("text is missing");
        }
        texts = options.strings("text");
        explains = options.flag("explain", false);
        attributes = options.strings("attributes");
        limit = mapping.limit("index.analyze.max_token_count", 10_000);
    }

    public static Map<String, Object> of(Options options, Mapping mapping) {
        TokenReport report = new TokenReport(options, mapping);
        String name = options.string("analyzer", "default");
        boolean custom = options.has("tokenizer") || options.has("filter") || options.has("char_filter");
        Analyzer analyzer = custom ? mapping.analysis().chain(options, "keyword") : choose(options, name, mapping);
        options.done();
        return report.explains
                ? Map.of("detail", report.detail(name, analyzer))
                : Map.of("tokens", report.tokens(analyzer));
    }

    private static Analyzer choose(Options options, String name, Mapping mapping) {
        if (options.has("normalizer")) {
            return mapping.analysis().normalizer(options.requiredString("normalizer"));
        }
        return switch (options.has("field") ? mapping.field(options.requiredString("field")) : null) {
            case null -> mapping.analysis().analyzer(name);
            case TermField field -> field.indexAnalyzer();
            case MappedField other ->
                throw Errors.illegalArgument(
                        "Can't process field [%s], Analysis requests are only supported on tokenized fields"
                                .formatted(other.name()));
        };
    }

    private Map<String, Object> detail(String name, Analyzer analyzer) {
        Chain chain = Analysis.chainOf(analyzer);
        if (chain == null) {
            return Map.of("custom_analyzer", false, "analyzer", Map.of("name", name, "tokens", tokens(analyzer)));
        }
        List<Object> charFilters = new ArrayList<>();
        List<String> filtered = texts;
        for (Chain.Step<UnaryOperator<Reader>> filter : chain.charFilters()) {
            filtered = filtered.stream()
                    .map(text -> readAll(filter.make().apply(new StringReader(text))))
                    .toList();
            charFilters.add(Map.of("name", filter.name(), "filtered_text", filtered));
        }
        List<?> stages = chain.stages().stream()
                .map(stage -> Map.of("name", stage.name(), "tokens", tokens(stage.make())))
                .toList();
        return Map.of(
                "custom_analyzer",
                true,
                "charfilters",
                charFilters,
                "tokenizer",
                stages.getFirst(),
                "tokenfilters",
                stages.subList(1, stages.size()));
    }

    private static String readAll(Reader text) {
        try {
            String filtered = text.readAllAsString();
            MemoryAccount.current().charge(2L * filtered.length());
            return filtered;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private List<Map<String, Object>> tokens(Analyzer analyzer) {
        List<Map<String, Object>> tokens = new ArrayList<>();
        int position = -1;
        int start = 0;
        for (String text : texts) {
            try (TokenStream stream = analyzer.tokenStream("", text)) {
                PositionIncrementAttribute increment = stream.addAttribute(PositionIncrementAttribute.class);
                for (stream.reset(); stream.incrementToken(); ) {
                    if (tokens.size() == limit) {
                        throw Errors.illegalArgument(
                                "The number of tokens produced by calling _analyze has exceeded the allowed maximum of [%d]. This limit can be set by changing the [index.analyze.max_token_count] index level setting."
                                        .formatted(limit));
                    }
                    position += increment.getPositionIncrement();
                    tokens.add(describe(stream, start, position));
                }
                stream.end();
                position += increment.getPositionIncrement() + POSITION_GAP;
                start += text.length() + 1;
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        return tokens;
    }

    private Map<String, Object> describe(TokenStream stream, int start, int position) {
        OffsetAttribute offsets = stream.addAttribute(OffsetAttribute.class);
        Map<String, Object> token = new LinkedHashMap<>();
        CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
        MemoryAccount.current().charge(512 + 2L * term.length());
        token.put("token", term.toString());
        token.put("start_offset", start + offsets.startOffset());
        token.put("end_offset", start + offsets.endOffset());
        token.put("type", stream.addAttribute(TypeAttribute.class).type());
        token.put("position", position);
        token.put(
                "positionLength",
                stream.addAttribute(PositionLengthAttribute.class).getPositionLength());
        token.remove("positionLength", 1);
        if (explains) {
            stream.reflectWith((kind, name, value) -> {
                if (!PLAIN.contains(kind)
                        && (attributes.isEmpty() || attributes.stream().anyMatch(name::equalsIgnoreCase))) {
                    token.put(
                            name,
                            value == null || value instanceof Number || value instanceof Boolean
                                    ? value
                                    : value.toString());
                }
            });
        }
        return token;
    }
}
