package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.util.List;
import org.apache.lucene.index.IndexableField;

/** Another name for a field, in searches only. {@link Mapping#field} gives the field itself. */
final class AliasField extends StructuredField {
    private final String path;

    AliasField(FieldSpec spec) {
        super(spec, false);
        path = spec.options().requiredString("path");
    }

    @Override
    String aliasOf() {
        return path;
    }

    @Override
    void addWhole(Object json, List<IndexableField> document, Surroundings around) {
        throw Options.illegal("Cannot write to a field alias [%s].".formatted(name()));
    }
}
