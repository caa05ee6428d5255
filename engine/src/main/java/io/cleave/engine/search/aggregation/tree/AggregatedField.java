package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.wire.Codec;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** As much of a field's mapping as it takes to merge and show its buckets, for a cluster that lacks the mapping. */
public record AggregatedField(String name, Map<String, Object> definition) {
    public static final Codec<AggregatedField> CODEC = new Codec<>(
            (out, field) ->
                    out.writeString(field.name).writeBytes(Json.write(json -> json.writePOJO(field.definition))),
            in -> new AggregatedField(in.readString(), Json.readObject(in.readBytes())));

    /** The rest of a definition concerns indexing, and may name analysers that only its own collection has. */
    private static final Set<String> TELLING = Set.of("format", "scaling_factor", "fielddata");

    static AggregatedField of(String name, MappedField field, Mapping mapping) {
        Map<String, Object> definition = new TreeMap<>(mapping.definitionOf(field));
        definition.keySet().retainAll(TELLING);
        definition.put("type", field.type());
        return new AggregatedField(name, definition);
    }

    /** A mapping of this field alone. */
    public Mapping mapping() {
        return Mapping.of(Map.of(), Map.of("properties", Map.of(name, definition)));
    }
}
