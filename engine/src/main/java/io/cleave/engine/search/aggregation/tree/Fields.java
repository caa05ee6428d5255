package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.ValueFormat;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of the collections that some aggregations cover. It notes which of them are used. */
public final class Fields {
    private record Found(MappedField field, Mapping mapping) {}

    private final List<Mapping> mappings;
    private final List<Aggregation> backgrounds = new ArrayList<>();
    private final long now;
    private final Map<String, Found> used = new HashMap<>();

    Fields(List<Mapping> mappings, long now) {
        this.mappings = mappings;
        this.now = now;
    }

    /** Aggregations that others need and no answer shows. Each runs once for a search, however many buckets use it. */
    public List<Aggregation> backgrounds() {
        return backgrounds;
    }

    List<Mapping> mappings() {
        return mappings;
    }

    /** The field in any of the mappings. Where it is whole in one and decimal in another, decimal holds both. */
    @Nullable
    MappedField named(String name) {
        Found found = used.get(name);
        if (found != null) {
            return found.field;
        }
        for (Mapping mapping : mappings) {
            MappedField field = mapping.field(name);
            if (field != null && (found == null || (!field.type().equals(found.field.type()) && isDecimal(field)))) {
                found = new Found(field, mapping);
                used.put(name, found);
                // No later mapping could widen these, and a wide search has hundreds.
                if (field.isDate() || field.hasTerms()) {
                    break;
                }
            }
        }
        return found == null ? null : found.field;
    }

    private boolean isDecimal(MappedField field) {
        return field.format(null, ZoneOffset.UTC, now).kind() == ValueFormat.Kind.DECIMAL;
    }

    List<AggregatedField> used() {
        return used.entrySet().stream()
                .map(entry -> AggregatedField.of(entry.getKey(), entry.getValue().field, entry.getValue().mapping))
                .toList();
    }
}
