package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.vector.VectorSpace;
import io.cleave.engine.support.json.MeteredText;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.DateFormat;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.text.Glob;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import tools.jackson.core.JsonParser;

/** Chooses the definition of a property that a document brings and the mapping lacks. */
final class DynamicFields {
    private static final List<DateFormat> DATE_FORMATS =
            List.of(DateFormat.of("strict_date_optional_time"), DateFormat.of("yyyy/MM/dd HH:mm:ss||yyyy/MM/dd"));
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d{1,18}+(\\.\\d++)?([eE][-+]?\\d++)?");
    private static final Set<String> DETECTED =
            Set.of("*", "object", "string", "long", "double", "boolean", "date", "binary");

    private static final int SHORTEST_VECTOR = 128;

    private final boolean detectsDates;
    private final boolean detectsNumbers;
    private final List<DateFormat> dateFormats;
    private final List<Template> templates;

    DynamicFields(Options root) {
        detectsDates = root.flag("date_detection", true);
        detectsNumbers = root.flag("numeric_detection", false);
        dateFormats = root.has("dynamic_date_formats")
                ? root.strings("dynamic_date_formats").stream()
                        .map(DateFormat::of)
                        .toList()
                : DATE_FORMATS;
        templates = root.list("dynamic_templates").stream().map(Template::parse).toList();
    }

    /** The definition for the object or scalar at which the parser stands. */
    Map<String, Object> define(String path, JsonParser value, boolean atRuntime) {
        Map<String, Object> usual = detect(value);
        String type = MappingJson.typeOf(usual);
        return define(
                path,
                switch (type) {
                    case "text" -> "string";
                    case "float" -> "double";
                    default -> type;
                },
                usual,
                atRuntime && !type.equals("object"));
    }

    private Map<String, Object> detect(JsonParser value) {
        return switch (value.currentToken()) {
            case START_OBJECT -> Map.of("type", "object");
            case VALUE_NUMBER_INT -> Map.of("type", "long");
            case VALUE_NUMBER_FLOAT -> Map.of("type", "float");
            case VALUE_TRUE, VALUE_FALSE -> Map.of("type", "boolean");
            default -> detect(value.getString());
        };
    }

    /** Whether an array of this many decimals is a vector. A template for such numbers comes first. */
    boolean takesForVector(String path, int length) {
        return length >= SHORTEST_VECTOR
                && length <= VectorSpace.MAX_LENGTH
                && define(path, "double", Map.of(), false).isEmpty();
    }

    Map<String, Object> defineObject(String path) {
        return define(path, "object", Map.of("type", "object"), false);
    }

    private Map<String, Object> detect(String text) {
        Matcher number = NUMBER.matcher(text);
        if (number.matches()) {
            if (detectsNumbers) {
                boolean whole = number.group(1) == null && number.group(2) == null;
                return Map.of("type", whole ? "long" : "float");
            }
        } else if (detectsDates) {
            for (DateFormat format : dateFormats) {
                if (format.reads(text)) {
                    return format.equals(DATE_FORMATS.getFirst())
                            ? Map.of("type", "date")
                            : Map.of("type", "date", "format", format.name());
                }
            }
        }
        return Map.of("type", "text", "fields", Map.of("keyword", Map.of("type", "keyword", "ignore_above", 256)));
    }

    private Map<String, Object> define(String path, String detected, Map<String, Object> usual, boolean atRuntime) {
        String runtimeType = detected.equals("string") ? "keyword" : detected;
        String name = path.substring(path.lastIndexOf('.') + 1);
        for (Template template : templates) {
            if (template.types.test(detected) && template.names.test(name) && template.paths.test(path)) {
                String type = template.atRuntime ? runtimeType : MappingJson.typeOf(usual);
                Map<String, Object> definition = MappingJson.entries(path, fill(template.mapping, name, type));
                definition.putIfAbsent("type", type);
                if (usual.containsKey("format")
                        && MappingJson.typeOf(definition).equals("date")) {
                    definition.putIfAbsent("format", usual.get("format"));
                }
                return template.atRuntime ? Map.of(RuntimeFields.KEY, definition) : definition;
            }
        }
        return atRuntime
                ? Map.of(RuntimeFields.KEY, detected.equals("date") ? usual : Map.of("type", runtimeType))
                : usual;
    }

    private static Object fill(Object json, String name, String type) {
        return switch (json) {
            case String text -> text.replace("{dynamic_type}", type).replace("{name}", name);
            case List<?> list ->
                Options.asList(list).stream()
                        .map(element -> fill(element, name, type))
                        .toList();
            case Map<?, ?> map ->
                MappingJson.entries(name, map).entrySet().stream()
                        .collect(Collectors.toMap(
                                entry -> fill(entry.getKey(), name, type),
                                entry -> fill(entry.getValue(), name, type),
                                (_, last) -> last));
            default -> json;
        };
    }

    private record Template(
            Predicate<String> types,
            Predicate<String> names,
            Predicate<String> paths,
            boolean atRuntime,
            Map<String, Object> mapping) {
        static Template parse(Object json) {
            Options named = new Options("dynamic_templates", json, ErrorCode.MAPPER_PARSING);
            Options options = named.object(named.soleKey("name"));
            boolean regex = options.oneOf("match_pattern", "simple", "regex").equals("regex");
            List<String> types = options.strings("match_mapping_type");
            if (!DETECTED.containsAll(types)) {
                throw options.refusal(
                        "needs a [match_mapping_type] among %s, not %s".formatted(new TreeSet<>(DETECTED), types));
            }
            boolean atRuntime = options.has(RuntimeFields.KEY);
            Template template = new Template(
                    rule(types, options.strings("unmatch_mapping_type"), false)
                            .and(type -> !(atRuntime && type.equals("object"))),
                    rule(options.strings("match"), options.strings("unmatch"), regex),
                    rule(options.strings("path_match"), options.strings("path_unmatch"), regex),
                    atRuntime,
                    MappingJson.entries("mapping", options.required(atRuntime ? RuntimeFields.KEY : "mapping")));
            options.done();
            return template;
        }

        private static Predicate<String> rule(List<String> wanted, List<String> unwanted, boolean regex) {
            return (wanted.isEmpty() ? anyOf(List.of("*"), false) : anyOf(wanted, regex))
                    .and(anyOf(unwanted, regex).negate());
        }

        private static Predicate<String> anyOf(List<String> patterns, boolean regex) {
            if (!regex) {
                return text -> Glob.matchesAny(patterns, text);
            }
            try {
                return patterns.stream()
                        .map(Pattern::compile)
                        .<Predicate<String>>map(pattern ->
                                name -> MeteredText.matcher(pattern, name).matches())
                        .reduce(_ -> false, Predicate::or);
            } catch (PatternSyntaxException failure) {
                throw new CleaveException(
                        ErrorCode.MAPPER_PARSING, "a dynamic template has a bad pattern: " + failure.getMessage());
            }
        }
    }
}
