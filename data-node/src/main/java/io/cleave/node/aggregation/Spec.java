package io.cleave.node.aggregation;

import io.cleave.node.dsl.Options;
import io.cleave.node.mapping.MappedField;
import io.cleave.node.mapping.Mapping;
import io.cleave.node.mapping.ValueFormat;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An aggregation as the request has it.
 *
 * @param mappings of the collections that it covers: one on a node, and all on the coordinator
 */
record Spec(String type, Options options, Aggregations children, List<Mapping> mappings, long now) {
    /** The field in any of the mappings. Where it is whole in one and decimal in another, decimal holds both. */
    @Nullable
    MappedField field(String name) {
        MappedField found = null;
        for (Mapping mapping : mappings) {
            MappedField field = mapping.field(name);
            if (field != null
                    && (found == null || field.format(null, ZoneOffset.UTC, now).kind() == ValueFormat.Kind.DECIMAL)) {
                found = field;
            }
        }
        if (found == null && Mapping.isMetadata(name)) {
            throw Options.illegal("aggregating on the metadata field [%s] is not supported".formatted(name));
        }
        return found;
    }

    Spec withoutChildren() {
        if (!children.isEmpty()) {
            throw options.refusal("cannot accept sub-aggregations");
        }
        return this;
    }
}
