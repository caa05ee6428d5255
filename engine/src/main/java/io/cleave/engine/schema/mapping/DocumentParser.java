package io.cleave.engine.schema.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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

/** One pass over one source, from its bytes to Lucene fields. */
public final class DocumentParser {
    static final int MAX_VALUES = 250_000;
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
    private int values;
    private boolean needsRouting;
    private final IndexingCost cost;

    private DocumentParser(Mapping mapping, JsonParser parser, BytesRef source, boolean lenient) {
        this.cost = new IndexingCost(source);
        this.source = source;
        this.mapping = mapping;
        this.newFields = new NewFields(mapping);
        this.parser = parser;
        this.lenient = lenient;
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
        ParsedDocument document = cost.of(block, needsRouting);
        requireAffordable();
        return new Parsed(document, newFields.definitions());
    }

    private void requireAffordable() {
        if (!lenient && cost.isTooHigh()) {
            throw cost.refusal();
        }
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
                indexWhole(
                        field,
                        Collections.singletonMap(name.substring(dot + 1), WholeValues.read(parser, this::countNode)),
                        level.fields);
            case MappedField field ->
                refuse(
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
            refuse(ErrorCode.DOCUMENT_PARSING, "Field [_doc_count] must be a positive integer.");
        }
    }

    private void value(Property property, Level level) {
        JsonToken token = parser.currentToken();
        if (property instanceof DenseVectorField vectors) {
            indexVector(vectors, level.fields);
            return;
        }
        if (property instanceof MappedField field && field.takesWholeValues() && !token.isScalarValue()) {
            indexWhole(field, WholeValues.read(parser, this::countNode), level.fields);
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
                index(field, level.fields);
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
                    refuse(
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
        count(into.fields, added);
    }

    private void index(MappedField field, List<IndexableField> document) {
        JsonToken token = parser.currentToken();
        if (field.takesWholeValues()) {
            indexWhole(field, WholeValues.read(parser, this::countNode), document);
            return;
        }
        if (token == JsonToken.START_OBJECT) {
            refuse(
                    ErrorCode.DOCUMENT_PARSING,
                    "failed to parse field [%s] of type [%s]: it holds an object"
                            .formatted(field.name(), field.type()));
            return;
        }
        if (++values > MAX_VALUES) {
            refuse(ErrorCode.DOCUMENT_PARSING, "a document may have at most %d indexed values".formatted(MAX_VALUES));
            return;
        }
        int added = document.size();
        try {
            if (token != JsonToken.VALUE_NULL) {
                field.add(parser, document);
                newFields.settle(field, lenient ? null : field.settledBy(parser));
            } else if (field.nullValue() != null) {
                field.add(field.nullValue(), document);
            }
        } catch (CleaveException malformed) {
            malformed(field, malformed, document);
        }
        count(document, added);
        for (int i = 0; i < field.multiFields().size(); i++) {
            index(field.multiFields().get(i), document);
        }
    }

    private void indexVector(DenseVectorField field, List<IndexableField> document) {
        int added = document.size();
        try {
            int dimensions = parser.hasToken(JsonToken.VALUE_NULL) ? 0 : field.read(parser, document);
            newFields.settle(field, lenient || dimensions == 0 ? null : Map.of("dims", dimensions));
        } catch (CleaveException malformed) {
            malformed(field, malformed, document);
        }
        count(document, added);
    }

    private void countNode() {
        cost.addTemporary(WholeValues.NODE_BYTES);
        requireAffordable();
    }

    /** A multi-field that takes only scalars is given those of an array. */
    private void indexWhole(MappedField field, @Nullable Object json, List<IndexableField> document) {
        int added = document.size();
        try {
            if (field.takesWholeValues()) {
                field.addWhole(
                        requireNonNullElse(json, Collections.singletonList(null)),
                        document,
                        new Surroundings(mapping, source, () -> needsRouting = true));
            } else {
                StructuredField.each(json).stream()
                        .filter(value -> !(value instanceof Map))
                        .forEach(value -> field.add(value.toString(), document));
            }
        } catch (CleaveException malformed) {
            malformed(field, malformed, document);
        }
        count(document, added);
        field.multiFields().forEach(multiField -> indexWhole(multiField, json, document));
    }

    private void malformed(MappedField field, CleaveException failure, List<IndexableField> document) {
        if (field.ignoresMalformed()) {
            document.add(Value.ignored(field.name()));
        } else {
            refuse(
                    ErrorCode.DOCUMENT_PARSING,
                    "failed to parse field [%s] of type [%s]: %.300s"
                            .formatted(field.name(), field.type(), failure.reason()));
        }
    }

    private void count(List<IndexableField> document, int from) {
        for (int i = from; i < document.size(); i++) {
            cost.add(document.get(i));
        }
        requireAffordable();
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
        index(field, level.fields);
    }

    private void unmapped(MappedObject parent, String name, boolean impliedObject) {
        String path = parent.pathOf(name);
        if (Mapping.RESERVED.contains(path)) {
            refuse(
                    ErrorCode.DOCUMENT_PARSING,
                    "Field [%s] is a metadata field and cannot be added inside a document. Use the index API request parameters."
                            .formatted(path));
        } else if (lenient || parent.dynamic() == MappedObject.Dynamic.FALSE || mapping.isRuntime(path)) {
            parser.skipChildren();
        } else if (parent.dynamic() == MappedObject.Dynamic.STRICT) {
            refuse(
                    ErrorCode.STRICT_DYNAMIC_MAPPING,
                    "mapping set to strict, dynamic introduction of [%s] within [%s] is not allowed"
                            .formatted(name, parent.name().isEmpty() ? "_doc" : parent.name()));
        } else if (name.isBlank()) {
            refuse(
                    ErrorCode.DOCUMENT_PARSING,
                    "a field name cannot be blank, or have a blank part: [%s]".formatted(path));
        } else if (impliedObject) {
            newFields.defineObject(path, parser);
        } else {
            newFields.define(path, parser, parent.dynamic() == MappedObject.Dynamic.RUNTIME);
        }
    }

    private void refuse(ErrorCode code, String reason) {
        if (!lenient) {
            throw new CleaveException(code, reason);
        }
        parser.skipChildren();
    }
}
