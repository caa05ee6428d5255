package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.time.ZoneId;
import java.util.Base64;
import java.util.List;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** Base64 that is only kept in the source. */
final class BinaryField extends MappedField {
    BinaryField(FieldSpec spec) {
        super(spec, false);
        spec.options().oneOf("doc_values", "false");
    }

    @Override
    public boolean isIndexed() {
        return false;
    }

    @Override
    public boolean isSearchable() {
        return false;
    }

    @Override
    void add(String value, List<IndexableField> document) {
        try {
            var _ = Base64.getDecoder().decode(value);
        } catch (IllegalArgumentException _) {
            throw Options.illegal("it is not Base64");
        }
        document.add(Value.marker(FIELD_NAMES, name()));
    }

    @Override
    public Query rangeQuery(Bounds bounds) {
        throw Options.illegal("the binary field [%s] cannot be searched".formatted(name()));
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return ValueFormat.TEXT.withPattern(pattern);
    }

    @Override
    public Object fromSource(String value, ValueFormat format) {
        return value;
    }
}
