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
            case "date_nanos" -> new NanosField(spec);
            case "unsigned_long" -> new UnsignedField(spec);
            case "token_count" -> new TokenCountField(spec);
            case "version" -> new VersionField(spec);
            case "flattened" -> new FlattenedField(spec);
            case "alias" -> new AliasField(spec);
            case "search_as_you_type" -> AsYouTypeField.of(spec);
            case "rank_feature" -> new RankFeatureField(spec);
            case "rank_features", "sparse_vector" -> new RankFeaturesField(spec);
            case "dense_vector" -> new DenseVectorField(spec);
            case "integer_range", "long_range", "float_range", "double_range", "date_range" ->
                new NumericRangeField(spec);
            case "ip_range" -> new IpRangeField(spec);
            case "geo_point" -> new GeoPointField(spec);
            case "geo_shape" -> new GeoShapeField(spec);
            case "completion" -> new CompletionField(spec);
            case "join" -> new JoinField(spec);
            case "percolator" -> new PercolatorField(spec);
            case "ip" -> new IpField(spec);
            default ->
                throw new CleaveException(
                        ErrorCode.MAPPER_PARSING,
                        "The mapper type [%s] declared on field [%s] does not exist or is not supported"
                                .formatted(spec.type(), spec.name()));
        };
    }
}
