package io.cleave.engine.schema.mapping;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** Reads one value of a source as maps, lists and scalars. */
public final class WholeValues {
    /** About the memory of an entry of a map, with a small value. */
    static final int NODE_BYTES = 96;

    private WholeValues() {}

    /** Reads the value at which the parser stands, and runs {@code eachNode} before it makes each part of it. */
    public static @Nullable Object read(JsonParser parser, boolean numbersAsText, Runnable eachNode) {
        eachNode.run();
        return switch (parser.currentToken()) {
            case START_OBJECT -> {
                Map<String, @Nullable Object> object = new LinkedHashMap<>();
                for (String name; (name = parser.nextName()) != null; ) {
                    parser.nextToken();
                    object.put(name, read(parser, numbersAsText, eachNode));
                }
                yield object;
            }
            case START_ARRAY -> {
                List<@Nullable Object> array = new ArrayList<>();
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    array.add(read(parser, numbersAsText, eachNode));
                }
                yield array;
            }
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> numbersAsText ? parser.getString() : parser.getNumberValue();
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NULL -> null;
            default -> parser.getString();
        };
    }
}
