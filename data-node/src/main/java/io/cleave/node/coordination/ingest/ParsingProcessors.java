package io.cleave.node.coordination.ingest;

import com.google.common.base.CharMatcher;
import io.cleave.engine.support.json.MeteredText;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.text.Dissect;
import io.cleave.engine.support.text.Grok;
import io.cleave.engine.support.text.Regexes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.databind.ObjectReader;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvReadFeature;
import tools.jackson.dataformat.csv.CsvSchema;

/** Processors that take several fields out of one text. */
final class ParsingProcessors {
    private static final CsvMapper CSV = new CsvMapper();

    private ParsingProcessors() {}

    static Processor grok(Options options) {
        Map<String, String> definitions = new HashMap<>();
        options.object("pattern_definitions")
                .entries()
                .forEach((name, pattern) -> definitions.put(name, Processor.text(pattern)));
        List<Grok<FieldPath>> patterns = options.strings("patterns").stream()
                .map(pattern -> new Grok<>(pattern, definitions, FieldPath::of))
                .toList();
        if (patterns.isEmpty()) {
            throw options.refusal("requires [patterns]");
        }
        boolean traces = options.flag("trace_match", false);
        options.oneOf("ecs_compatibility", "disabled");
        return Processor.ofValue(options, (event, value) -> {
            for (int i = 0; i < patterns.size(); i++) {
                Map<FieldPath, Object> captured = patterns.get(i).extract(Processor.text(value));
                if (captured != null) {
                    captured.forEach(event::set);
                    if (traces) {
                        event.ingest().put("_grok_match_index", Integer.toString(i));
                    }
                    return;
                }
            }
            throw Options.illegal("Provided Grok expressions do not match field value: [%.200s]".formatted(value));
        });
    }

    static Processor dissect(Options options) {
        String pattern = options.requiredString("pattern");
        Dissect dissect = new Dissect(pattern, options.string("append_separator", ""));
        return Processor.ofValue(options, (event, value) -> {
            // A name that comes from the text is never metadata.
            Map<String, String> parts = dissect.cut(Processor.text(value), "_source.");
            if (parts == null) {
                throw Options.illegal("Unable to find match for dissect pattern: %s against source: %.200s"
                        .formatted(pattern, value));
            }
            parts.forEach((name, part) -> event.set(FieldPath.of(name), part));
        });
    }

    static Processor csv(Options options) {
        List<FieldPath> targets =
                options.strings("target_fields").stream().map(FieldPath::of).toList();
        String separator = options.string("separator", ",");
        String quote = options.string("quote", "\"");
        if (targets.isEmpty() || separator.length() != 1 || quote.length() != 1) {
            throw options.refusal("needs [target_fields], and one character for [separator] and for [quote]");
        }
        Object empty = options.take("empty_value");
        ObjectReader plain = CSV.reader(
                CsvSchema.emptySchema().withColumnSeparator(separator.charAt(0)).withQuoteChar(quote.charAt(0)));
        ObjectReader reader = options.flag("trim", false) ? plain.with(CsvReadFeature.TRIM_SPACES) : plain;
        return Processor.ofValue(options, (event, value) -> {
            try (JsonParser cells = reader.createParser(Processor.text(value))) {
                cells.nextToken();
                for (int i = 0; i < targets.size() && cells.nextToken() == JsonToken.VALUE_STRING; i++) {
                    if (cells.getStringLength() > 0 || empty != null) {
                        event.set(targets.get(i), cells.getStringLength() > 0 ? cells.getString() : empty);
                    }
                }
            } catch (JacksonException failure) {
                throw Options.illegal("the value is not CSV: " + failure.getOriginalMessage());
            }
        });
    }

    static Processor keyValues(Options options) {
        Function<Event, FieldPath> field = Snippet.path(options.requiredString("field"));
        Pattern betweenPairs = Regexes.compile(options.requiredString("field_split"));
        Pattern withinPair = Regexes.compile(options.requiredString("value_split"));
        Snippet target =
                Snippet.of(options.has("target_field") ? options.requiredString("target_field") + "." : "_source.");
        String prefix = options.string("prefix", "");
        Set<String> included = options.has("include_keys") ? Set.copyOf(options.strings("include_keys")) : null;
        Set<String> excluded = Set.copyOf(options.strings("exclude_keys"));
        CharMatcher aroundKey = trimmed(options.string("trim_key", ""));
        CharMatcher aroundValue = trimmed(options.string("trim_value", ""));
        boolean stripsBrackets = options.flag("strip_brackets", false);
        boolean ignoresMissing = options.flag("ignore_missing", false);
        return event -> {
            FieldPath path = field.apply(event);
            if (ignoresMissing && !event.hasValue(path)) {
                return;
            }
            Map<String, List<String>> pairs = new LinkedHashMap<>();
            for (String pair : ValueProcessors.parts(betweenPairs, Processor.text(event.get(path)), false)) {
                Matcher split = MeteredText.matcher(withinPair, pair);
                if (!split.find()) {
                    throw Options.illegal("field [%s] does not contain value_split [%s]".formatted(path, withinPair));
                }
                String key = aroundKey.trimFrom(pair.substring(0, split.start()));
                String value = pair.substring(split.end());
                if ((included == null || included.contains(key)) && !excluded.contains(key)) {
                    pairs.computeIfAbsent(key, _ -> new ArrayList<>(1))
                            .add(aroundValue.trimFrom(
                                    stripsBrackets ? value.replaceAll("^[(\\[<\"']|[\\])>\"']$", "") : value));
                }
            }
            String parent = target.render(event) + prefix;
            pairs.forEach((key, values) -> {
                FieldPath to = FieldPath.of(parent + key);
                if (event.has(to)) {
                    FieldProcessors.appendTo(event, to, values);
                } else {
                    event.set(to, values.size() == 1 ? values.getFirst() : values);
                }
            });
        };
    }

    /** The characters are written as in a class of a regular expression. */
    private static CharMatcher trimmed(String characters) {
        if (characters.isEmpty()) {
            return CharMatcher.none();
        }
        Pattern member = Regexes.compile("[" + characters + "]");
        return CharMatcher.forPredicate(
                letter -> member.matcher(letter.toString()).matches());
    }
}
