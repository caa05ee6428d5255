package io.cleave.engine.schema.mapping;

import java.util.List;
import java.util.Map;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** A numeric field as {@link MappedField#exactly} shows it: with its doc values as they are stored. */
abstract class ExactView extends MappedField {
    private final MappedField field;

    ExactView(MappedField field) {
        super(
                FieldSpec.plain(
                        field.name(),
                        field.type(),
                        Map.of("doc_values", field.hasDocValues(), "store", field.isStored())),
                true);
        this.field = field;
    }

    @Override
    final void add(String value, List<IndexableField> document) {
        field.add(value, document);
    }

    @Override
    public final Query rangeQuery(Bounds bounds) {
        return field.rangeQuery(bounds);
    }

    @Override
    public final @Nullable String nullValue() {
        return field.nullValue();
    }
}
