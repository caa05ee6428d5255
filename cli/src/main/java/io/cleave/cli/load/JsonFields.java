package io.cleave.cli.load;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.bulk.Document;
import io.cleave.cli.bulk.Place;
import io.cleave.cli.terminal.Console;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * What the fields of JSON records hold. Left to itself, a collection goes by each field's first value: it would cut the
 * fractions off a price that starts at 10, and refuse an id of 20 digits.
 */
final class JsonFields {
    /** Far more than a mapping takes. */
    private static final int MAX_FIELDS = 20_000;

    private static final int MAX_DATE_LENGTH = 35;
    private static final Pattern DATE = Pattern.compile(
            "\\d{4}-(?:0[1-9]|1[012])-(?:0[1-9]|[12]\\d|3[01])(?:T\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?(?:Z|[-+]\\d\\d:?\\d\\d)?)?");

    private static final class Field {
        final Map<String, Field> children = new LinkedHashMap<>();

        @Nullable
        FieldType type;
        /** The value that gave it its type, if that was a surprise. */
        @Nullable
        String doubt;
    }

    private final Field root = new Field();
    private final Matcher date = DATE.matcher("");
    private int count;

    void add(Document document) {
        try (JsonParser parser = JsonRecords.parser(document.source())) {
            parser.nextToken();
            add(root, parser, document.place());
        }
    }

    private void add(Field field, JsonParser parser, Place place) {
        switch (parser.currentToken()) {
            case START_OBJECT -> {
                for (String key; (key = parser.nextName()) != null; ) {
                    parser.nextToken();
                    Field child = field.children.computeIfAbsent(key, _ -> count++ < MAX_FIELDS ? new Field() : null);
                    add(child == null ? new Field() : child, parser, place);
                }
            }
            case START_ARRAY -> {
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    add(field, parser, place);
                }
            }
            case VALUE_NULL -> {}
            default -> widen(field, parser, place);
        }
    }

    private void widen(Field field, JsonParser value, Place place) {
        if (field.type == FieldType.TEXT && (field.doubt != null || value.hasToken(JsonToken.VALUE_STRING))) {
            return;
        }
        FieldType own = switch (value.currentToken()) {
            case VALUE_TRUE, VALUE_FALSE -> FieldType.BOOLEAN;
            case VALUE_NUMBER_FLOAT -> FieldType.DOUBLE;
            case VALUE_NUMBER_INT ->
                value.getNumberType() == JsonParser.NumberType.BIG_INTEGER ? FieldType.KEYWORD : FieldType.LONG;
            default ->
                value.getStringLength() <= MAX_DATE_LENGTH
                                && date.reset(value.getString()).matches()
                        ? FieldType.DATE
                        : FieldType.TEXT;
        };
        FieldType widened = field.type == null ? own : field.type.widenedBy(own);
        if (widened == FieldType.TEXT && field.type != null) {
            field.doubt = "its values are of several kinds, such as %s at %s"
                    .formatted(Console.quote(value.getString()), place);
        } else if (widened == FieldType.TEXT && Spelling.isNumberOrDate(value.getString())) {
            field.doubt = "%s has the string %s, and JSON is loaded as it is written"
                    .formatted(place, Console.quote(value.getString()));
        }
        field.type = widened;
    }

    /** The types by path, of the fields that are not also objects. */
    Map<String, FieldType> types(KnownFields known, Consumer<String> notes) {
        Map<String, FieldType> types = new LinkedHashMap<>();
        collect("", root, (path, field) -> {
            types.put(path, requireNonNull(field.type));
            if (field.doubt != null && known.leavesOpen(path)) {
                notes.accept("%s is text: %s".formatted(path, field.doubt));
            }
        });
        return types;
    }

    private static void collect(String prefix, Field object, BiConsumer<String, Field> leaves) {
        object.children.forEach((key, field) -> {
            if (field.type == null) {
                collect(prefix + key + ".", field, leaves);
            } else if (field.children.isEmpty()) {
                leaves.accept(prefix + key, field);
            }
        });
    }
}
