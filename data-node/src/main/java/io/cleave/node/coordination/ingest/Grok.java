package io.cleave.node.coordination.ingest;

import io.cleave.engine.support.json.MeteredText;
import io.cleave.engine.support.json.Options;
import io.krakens.grok.api.GrokCompiler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A regular expression in which {@code %{PATTERN:field:type}} stands for a named pattern.
 *
 * <p>The named patterns come from java-grok. Its compiler is not used: it refuses fields such as {@code @timestamp},
 * strips quotes from what is captured, and does not bound how far a definition expands.
 */
final class Grok {
    private static final Pattern REFERENCE =
            Pattern.compile("%\\{(\\w++)(?::([^:{}]++)(?::(\\w++))?)?}|(?<!\\\\)\\(\\?<([\\w@.\\[\\]-]++)>");
    private static final int MAX_LENGTH = 1 << 18;
    private static final int MAX_DEPTH = 50;
    private static final int MAX_REFERENCES = 10_000;

    /** The library's name for a capture that nobody wants. */
    private static final String UNWANTED = "UNWANTED";

    private static final class Library {
        static final Map<String, String> PATTERNS = load();

        private static Map<String, String> load() {
            GrokCompiler compiler = GrokCompiler.newInstance();
            Stream.of("java", "linux-syslog", "haproxy", "firewalls", "postfix", "nagios", "ruby", "patterns")
                    .forEach(file -> compiler.registerPatternFromClasspath("/patterns/" + file));
            return Map.copyOf(compiler.getPatternDefinitions());
        }
    }

    private record Capture(String group, FieldPath field, Conversion type) {}

    private final Map<String, String> definitions;
    private final List<Capture> captures = new ArrayList<>();
    private final Pattern expression;
    private int references;

    Grok(String pattern, Map<String, String> definitions) {
        this.definitions = definitions;
        StringBuilder expanded = new StringBuilder();
        expand(pattern, new ArrayList<>(), expanded);
        expression = compile(expanded.toString());
    }

    static Processor processor(Options options) {
        Map<String, String> definitions = new HashMap<>();
        options.object("pattern_definitions")
                .entries()
                .forEach((name, pattern) -> definitions.put(name, Processor.text(pattern)));
        List<Grok> patterns = options.strings("patterns").stream()
                .map(pattern -> new Grok(pattern, definitions))
                .toList();
        if (patterns.isEmpty()) {
            throw options.refusal("requires [patterns]");
        }
        boolean traces = options.flag("trace_match", false);
        options.oneOf("ecs_compatibility", "disabled");
        return Processor.ofValue(options, (event, value) -> {
            for (int i = 0; i < patterns.size(); i++) {
                if (patterns.get(i).capture(Processor.text(value), event)) {
                    if (traces) {
                        event.ingest().put("_grok_match_index", Integer.toString(i));
                    }
                    return;
                }
            }
            throw Options.illegal("Provided Grok expressions do not match field value: [%.200s]".formatted(value));
        });
    }

    static Pattern compile(String expression) {
        try {
            return Pattern.compile(expression);
        } catch (PatternSyntaxException failure) {
            throw Options.illegal(
                    "[%.200s] is not a regular expression: %s".formatted(expression, failure.getDescription()));
        }
    }

    private void expand(String pattern, List<String> within, StringBuilder into) {
        Matcher reference = REFERENCE.matcher(pattern);
        int end = 0;
        for (; reference.find(); end = reference.end()) {
            into.append(pattern, end, reference.start());
            if (into.length() > MAX_LENGTH || within.size() > MAX_DEPTH || ++references > MAX_REFERENCES) {
                throw Options.illegal("a grok pattern may expand to %d characters and %d references, %d deep"
                        .formatted(MAX_LENGTH, MAX_REFERENCES, MAX_DEPTH));
            }
            String name = reference.group(1);
            if (name == null) {
                into.append(open(reference.group(4), null));
                continue;
            }
            String definition = definitions.containsKey(name) ? definitions.get(name) : Library.PATTERNS.get(name);
            if (definition == null || within.contains(name)) {
                throw Options.illegal(
                        definition == null
                                ? "Unable to find pattern [%s] in Grok's pattern dictionary".formatted(name)
                                : "circular reference in pattern [%s], through %s".formatted(name, within));
            }
            into.append(open(reference.group(2), reference.group(3)));
            within.add(name);
            expand(definition, within, into);
            within.removeLast();
            into.append(')');
        }
        into.append(pattern, end, pattern.length());
    }

    private String open(@Nullable String field, @Nullable String type) {
        if (field == null || field.equals(UNWANTED)) {
            return "(?:";
        }
        Conversion conversion = switch (type) {
            case null -> Conversion.STRING;
            case "int" -> Conversion.INTEGER;
            default -> Options.of("grok", Map.of("type", type)).choice("type", Conversion.STRING);
        };
        // Logstash writes a.b as [a][b].
        String dotted = field.startsWith("[") ? field.replace("][", ".").replaceAll("[\\[\\]]", "") : field;
        captures.add(new Capture("g" + captures.size(), FieldPath.of(dotted), conversion));
        return "(?<%s>".formatted(captures.getLast().group);
    }

    /** Sets the captured fields, if the text matches. */
    private boolean capture(String text, Event event) {
        Matcher match = MeteredText.matcher(expression, text);
        if (!match.find()) {
            return false;
        }
        Map<FieldPath, Object> fields = new LinkedHashMap<>();
        for (Capture capture : captures) {
            String value = match.group(capture.group);
            if (value != null) {
                fields.putIfAbsent(capture.field, capture.type.apply(value));
            }
        }
        fields.forEach(event::set);
        return true;
    }
}
