package io.cleave.engine.schema.mapping;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;

/** The field types, by name. */
final class FieldTypes {
    private FieldTypes() {}

    static MappedField create(FieldSpec spec) {
        return switch (spec.type()) {
            case "text", "match_only_text" -> new TextField(spec);
            case "keyword" -> new KeywordField(spec);
            case "constant_keyword" -> new ConstantKeywordField(spec);
            case "wildcard" -> new WildcardField(spec);
            case "binary" -> new BinaryField(spec);
            case "long" -> new WholeField(spec, Long.MAX_VALUE);
            case "integer" -> new WholeField(spec, Integer.MAX_VALUE);
            case "short" -> new WholeField(spec, Short.MAX_VALUE);
            case "byte" -> new WholeField(spec, Byte.MAX_VALUE);
            case "double" -> new DecimalField(spec, value -> value);
            case "float" -> new DecimalField(spec, value -> (float) value);
            case "half_float" ->
                new DecimalField(spec, value -> Float.float16ToFloat(Float.floatToFloat16((float) value)));
            case "scaled_float" -> DecimalField.scaled(spec);
            case "boolean" -> new BooleanField(spec);
            case "date" -> new DateField(spec);
            case "ip" -> new IpField(spec);
            default ->
                throw new CleaveException(
                        ErrorCode.MAPPER_PARSING,
                        "The mapper type [%s] declared on field [%s] does not exist or is not supported"
                                .formatted(spec.type(), spec.name()));
        };
    }
}
