package io.cleave.engine.schema.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.json.JsonFactory;

/** One pass over one source. It follows the objects, and hands each value to the field that the mapping has for it. */
public final class DocumentParser {
    static final int MAX_DEPTH = 200;

    // The source is returned as it came, so it must be UTF-8 and nothing that merely can be told from it.
    private static final JsonFactory JSON = JsonFactory.builder()
            .disable(TokenStreamFactory.Feature.CHARSET_DETECTION)
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(
                    StreamReadConstraints.builder().maxNestingDepth(MAX_DEPTH).build())
            .build();

    /**
     *  The outcome of one pass.
     *
     * @param unmapped definitions, by path, of what the pass had to skip; an object's content shows in the next pass
     */
    public record Parsed(ParsedDocument document, Map<String, Object> unmapped) {}

    /**
     * The Lucene document being filled, within those that are still open.
     *
     * @param reachesRoot whether the root will have its fields
     */
    private record Level(
            String name,
            List<IndexableField> fields,
            @Nullable Level outer,
            boolean reachesRoot) {
        Level root() {
            return outer == null ? this : outer.root();
        }
    }

    private final Mapping mapping;
    private final JsonParser parser;
    private final BytesRef source;
    private final boolean lenient;
    private final List<List<IndexableField>> block = new ArrayList<>(1);
    private final NewFields newFields;
    private final ValueIndexer values;

    private DocumentParser(Mapping mapping, JsonParser parser, BytesRef source, boolean lenient) {
        this.source = source;
        this.mapping = mapping;
        this.newFields = new NewFields(mapping);
        this.parser = parser;
        this.lenient = lenient;
        this.values = new ValueIndexer(mapping, parser, source, newFields, lenient);
    }

    /** A lenient pass skips what the mapping would refuse. */
    public static Parsed parse(Mapping mapping, BytesRef source, boolean lenient) {
        if (!lenient) {
            IndexingCost.requireSmallEnough(source);
        }
        try (JsonParser parser =
                JSON.createParser(ObjectReadContext.empty(), source.bytes, source.offset, source.length)) {
            Parsed parsed = new DocumentParser(mapping, parser, source, lenient).document();
            checkEncoding(source);
            return parsed;
        } catch (JacksonException failure) {
            throw refusal("failed to parse: " + failure.getOriginalMessage());
        }
    }

    /** Jackson lets overlong forms pass, and a client's decoder would not. */
    private static void checkEncoding(BytesRef source) {
        int highBits = 0;
        for (int i = 0; i < source.length; i++) {
            highBits |= source.bytes[source.offset + i];
        }
        try {
            if (highBits < 0) {
                UTF_8.newDecoder().decode(ByteBuffer.wrap(source.bytes, source.offset, source.length));
            }
        } catch (CharacterCodingException _) {
            throw refusal("failed to parse: the document is not valid UTF-8");
        }
    }

    private static CleaveException refusal(String reason) {
        return new CleaveException(ErrorCode.DOCUMENT_PARSING, reason);
    }

    private Parsed document() {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
            throw refusal("failed to parse: a document must be a JSON object");
        }
        Level root = new Level("", new ArrayList<>(16), null, true);
        content(mapping.root(), root);
        if (parser.nextToken() != null) {
            throw refusal("failed to parse: there is more after the end of the document");
        }
        // A document tells of the values that were ignored in those nested in it too.
        block.forEach(nested -> nested.stream()
                .filter(field -> field.name().equals(MappedField.IGNORED))
                .forEach(root.fields::add));
        block.add(root.fields);
        return new Parsed(values.finish(block), newFields.definitions());
    }

    private void content(MappedObject object, Level level) {
        if (!object.enabled()) {
            parser.skipChildren();
            return;
        }
        for (String name; (name = parser.nextName()) != null; ) {
            parser.nextToken();
            property(object, name, level);
        }
    }

    private void property(MappedObject parent, String name, Level level) {
        if (parent.flat()) {
            flatProperty(parent, name, level);
            return;
        }
        Property property = parent.properties().get(name);
        if (property != null) {
            value(property, level);
            return;
        }
        int dot = name.indexOf('.');
        String head = dot < 0 ? name : name.substring(0, dot);
        switch (parent.properties().get(head)) {
            case null -> {
                if (name.equals(MetadataFields.DOC_COUNT) && parent.name().isEmpty()) {
                    documentCount(level);
                } else {
                    unmapped(parent, head, dot >= 0);
                }
            }
            case MappedObject object when !object.enabled() -> parser.skipChildren();
            case MappedObject object -> {
                Level inner = enter(object, level);
                property(object, name.substring(dot + 1), inner);
                leave(object, inner);
            }
            case MappedField field
            when field.below(name.substring(dot + 1)) != null ->
                values.indexWhole(
                        field,
                        Collections.singletonMap(name.substring(dot + 1), values.readWhole(field)),
                        level.fields);
            case MappedField field ->
                values.refuse(
                        ErrorCode.DOCUMENT_PARSING,
                        "[%s] is a field of type [%s], so it cannot hold [%s]"
                                .formatted(field.name(), field.type(), name));
        }
    }

    /** An object within a flat one only lengthens the names of its fields. */
    private void flatProperty(MappedObject parent, String name, Level level) {
        Property property = parent.properties().get(name);
        JsonToken token = parser.currentToken();
        if (property instanceof MappedField field
                && (token.isScalarValue() || field.takesWholeValues() || field.holdsVectors())) {
            value(field, level);
        } else if (token == JsonToken.START_OBJECT) {
            for (String inner; (inner = parser.nextName()) != null; ) {
                parser.nextToken();
                flatProperty(parent, name + "." + inner, level);
            }
        } else if (token == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                flatProperty(parent, name, level);
            }
        } else if (parent.pathOf(name).equals(MetadataFields.DOC_COUNT)) {
            documentCount(level);
        } else {
            unmapped(parent, name, false);
        }
    }

    private void documentCount(Level root) {
        if (parser.hasToken(JsonToken.VALUE_NUMBER_INT)
                && parser.getNumberType() == JsonParser.NumberType.INT
                && parser.getIntValue() > 0) {
            root.fields.add(new NumericDocValuesField(MetadataFields.DOC_COUNT, parser.getIntValue()));
        } else {
            values.refuse(ErrorCode.DOCUMENT_PARSING, "Field [_doc_count] must be a positive integer.");
        }
    }

    private void value(Property property, Level level) {
        JsonToken token = parser.currentToken();
        if (property instanceof MappedField field && field instanceof SelfReading reader) {
            values.indexUnread(field, reader, level.fields);
            return;
        }
        if (property instanceof MappedField field && field.takesWholeValues() && !token.isScalarValue()) {
            values.indexWhole(field, values.readWhole(field), level.fields);
            return;
        }
        if (token == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                value(property, level);
            }
            return;
        }
        switch (property) {
            case MappedField field -> {
                int added = level.fields.size();
                values.index(field, level.fields);
                if (mapping.mode() == IndexMode.LOGSDB && level.outer == null && token.isScalarValue()) {
                    int quote = token == JsonToken.VALUE_STRING ? 1 : 0;
                    int start = (int) parser.currentTokenLocation().getByteOffset() + quote;
                    Value.Kept.among(level.fields.subList(added, level.fields.size()), source, start);
                }
                for (int i = 0; i < field.copyTo().size() && token.isScalarValue(); i++) {
                    copy(field.copyTo().get(i), level);
                }
            }
            case MappedObject object
            when token == JsonToken.START_OBJECT -> {
                Level inner = enter(object, level);
                content(object, inner);
                leave(object, inner);
            }
            case MappedObject object -> {
                if (token != JsonToken.VALUE_NULL && object.enabled()) {
                    values.refuse(
                            ErrorCode.DOCUMENT_PARSING,
                            "object mapping for [%s] expects an object, but found a concrete value"
                                    .formatted(object.name()));
                }
            }
        }
    }

    private Level enter(MappedObject object, Level level) {
        if (!object.nested()) {
            return level;
        }
        if (block.size() >= mapping.maxNestedDocuments() && !lenient) {
            throw refusal(
                    "The number of nested documents has exceeded the allowed limit of [%d]. This limit can be set by changing the [index.mapping.nested_objects.limit] index level setting."
                            .formatted(mapping.maxNestedDocuments()));
        }
        Level inner = new Level(
                object.name(), new ArrayList<>(), level, object.inRoot() || (object.inParent() && level.reachesRoot));
        inner.fields.add(Value.marker(MappedObject.NESTED_PATH, object.name()));
        return inner;
    }

    private void leave(MappedObject object, Level inner) {
        if (!object.nested()) {
            return;
        }
        block.add(inner.fields);
        Level outer = requireNonNull(inner.outer);
        if (object.inParent()) {
            include(inner, outer);
        }
        if (object.inRoot() && !(object.inParent() && outer.reachesRoot)) {
            include(inner, outer.root());
        }
    }

    private void include(Level nested, Level into) {
        int added = into.fields.size();
        for (IndexableField field : nested.fields) {
            if (Value.isOnlyOne(field)) {
                if (!lenient) {
                    throw refusal("a document can have only one value of [%s], so it cannot be included in another"
                            .formatted(field.name()));
                }
            } else if (!field.name().equals(MappedObject.NESTED_PATH)
                    && !field.name().equals(MappedField.IGNORED)) {
                into.fields.add(field);
            }
        }
        values.count(into.fields, added);
    }

    private void copy(String target, Level from) {
        MappedField field = mapping.indexedField(target);
        if (field == null) {
            MappedObject parent = mapping.root();
            for (String part : target.split("\\.", -1)) {
                if (parent.flat()) {
                    unmapped(parent, target.substring(parent.pathOf("").length()), false);
                    return;
                }
                if (!(parent.properties().get(part) instanceof MappedObject object)) {
                    unmapped(parent, part, parent.pathOf(part).length() < target.length());
                    return;
                }
                parent = object;
            }
            return;
        }
        Level level = from;
        while (level.outer != null && !target.startsWith(level.name + ".")) {
            level = level.outer;
        }
        values.index(field, level.fields);
    }

    private void unmapped(MappedObject parent, String name, boolean impliedObject) {
        String path = parent.pathOf(name);
        if (Mapping.RESERVED.contains(path)) {
            values.refuse(
                    ErrorCode.DOCUMENT_PARSING,
                    "Field [%s] is a metadata field and cannot be added inside a document. Use the index API request parameters."
                            .formatted(path));
        } else if (lenient || parent.dynamic() == MappedObject.Dynamic.FALSE || mapping.isRuntime(path)) {
            parser.skipChildren();
        } else if (parent.dynamic() == MappedObject.Dynamic.STRICT) {
            values.refuse(
                    ErrorCode.STRICT_DYNAMIC_MAPPING,
                    "mapping set to strict, dynamic introduction of [%s] within [%s] is not allowed"
                            .formatted(name, parent.name().isEmpty() ? "_doc" : parent.name()));
        } else if (name.isBlank()) {
            values.refuse(
                    ErrorCode.DOCUMENT_PARSING,
                    "a field name cannot be blank, or have a blank part: [%s]".formatted(path));
        } else if (impliedObject) {
            newFields.defineObject(path, parser);
        } else {
            newFields.define(path, parser, parent.dynamic() == MappedObject.Dynamic.RUNTIME);
        }
    }
}
