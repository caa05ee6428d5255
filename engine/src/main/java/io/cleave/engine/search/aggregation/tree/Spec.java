package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.support.json.Options;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An aggregation as the request has it.
 *
 * @param fields of the collections that it covers: one where it collects, and all where it merges
 */
public record Spec(
        String name,
        String type,
        @Nullable Parent parent,
        Options options,
        Aggregations children,
        Fields fields,
        long now) {
    /** The aggregation that another lies in, with its options as the request has them. */
    public record Parent(String type, Object json, @Nullable Parent above) {}

    public @Nullable String parentType() {
        return parent == null ? null : parent.type;
    }

    /** A part of this aggregation that reads values of its own. */
    public Spec part(String partType, Options part) {
        return new Spec(name, partType, parent, part, children, fields, now);
    }

    public List<Mapping> mappings() {
        return fields.mappings();
    }

    @Nullable
    public MappedField field(String name) {
        MappedField found = fields.named(name);
        if (found == null && Mapping.isMetadata(name)) {
            throw Options.illegal("aggregating on the metadata field [%s] is not supported".formatted(name));
        }
        return found;
    }

    public Spec withoutChildren() {
        if (!children.isEmpty() || children.hasPipelines()) {
            throw options.refusal("cannot accept sub-aggregations");
        }
        return this;
    }
}
