package io.cleave.engine.search.aggregation;

import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.TermHashes;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.DateFormat;
import io.cleave.engine.support.time.DateMath;
import java.io.IOException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * The values that an aggregation reads.
 *
 * @param field null if it is not mapped
 * @param missing the key that stands in for a document without a value
 */
record Values(
        @Nullable MappedField field,
        ValueFormat format,
        @Nullable Object missing,
        ZoneId zone) {
    /** The values of {@code _index}: no document has one, and this stands for what each is given instead. */
    private static final Object COLLECTION_NAME = new Object();

    /** The {@code unmappedType} is what a field is taken for if neither the mapping nor {@code value_type} tells. */
    static Values parse(Spec spec, String unmappedType) {
        Options options = spec.options();
        if (options.has("script")) {
            throw options.refusal("does not support [script]");
        }
        String name = options.requiredString("field");
        if (name.equals("_index")) {
            return new Values(null, ValueFormat.TEXT, COLLECTION_NAME, ZoneOffset.UTC);
        }
        MappedField field = spec.field(name);
        String pattern = options.string("format");
        ZoneId zone = DateMath.zone(options);
        Object missing = options.scalar("missing");
        String type = options.string("value_type", unmappedType);
        ValueFormat format = field != null
                ? field.require(Ability.AGGREGATE).format(pattern, zone, spec.now())
                : switch (type) {
                    case "string" -> ValueFormat.TEXT;
                    case "long", "integer", "short", "byte" -> ValueFormat.WHOLE.withPattern(pattern);
                    case "double", "float", "number", "numeric" -> ValueFormat.DECIMAL.withPattern(pattern);
                    case "date" ->
                        ValueFormat.dates(new DateMath(
                                pattern == null ? DateFormat.DEFAULT : DateFormat.of(pattern), zone, spec.now()));
                    case "boolean" -> ValueFormat.BOOLEAN;
                    case "ip" -> ValueFormat.IP;
                    default -> throw options.refusal("does not know the value_type [%s]".formatted(type));
                };
        return new Values(field, format, missing == null ? null : format.parse(missing), zone);
    }

    Values numeric(Spec spec) {
        if (format.kind() == ValueFormat.Kind.BYTES) {
            throw Options.illegal("Field [%s] of type [%s] is not supported for aggregation [%s]"
                    .formatted(
                            field == null ? "" : field.name(), field == null ? "string" : field.type(), spec.type()));
        }
        return this;
    }

    Column open(Scope scope) throws IOException {
        return new Column(scope.searcher().view(), field, format, standIn(scope));
    }

    /** Reads hashes of the values, which must be terms. */
    Column.Cursor hashes(Scope scope, LeafReaderContext leaf) throws IOException {
        return TermHashes.open(
                field == null ? leaf.reader() : field.valuesIn(leaf.reader()),
                field == null ? "" : field.name(),
                (BytesRef) standIn(scope));
    }

    private @Nullable Object standIn(Scope scope) {
        return COLLECTION_NAME.equals(missing) ? new BytesRef(scope.context().index()) : missing;
    }

    /** A key from a node, whose collection may have whole numbers where another has decimals. */
    Object widen(Object key) {
        return key instanceof Long whole && format.kind() == ValueFormat.Kind.DECIMAL
                ? (Object) whole.doubleValue()
                : key;
    }
}
