package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.schema.mapping.ValueFormat;
import tools.jackson.core.JsonGenerator;

/** Writes the aggregations of one answer. */
public final class Rendering {

    public final JsonGenerator json;
    final boolean typedKeys;
    public final boolean totalsAsNumbers;

    public Rendering(JsonGenerator json, boolean typedKeys, boolean totalsAsNumbers) {
        this.json = json;
        this.typedKeys = typedKeys;
        this.totalsAsNumbers = totalsAsNumbers;
    }

    /** Writes a number, and its text too if the format has one. NaN is null. */
    public void number(String name, double value, ValueFormat format) {
        if (Double.isNaN(value)) {
            json.writeNullProperty(name);
            return;
        }
        json.writeNumberProperty(name, value);
        if (format.printer() != null) {
            json.writeStringProperty(name + "_as_string", format.printer().apply(value));
        }
    }

    void key(Object key, ValueFormat format) {
        if (key instanceof Number && format.printer() != null) {
            json.writeStringProperty("key_as_string", format.printer().apply(key));
        }
        json.writePOJOProperty("key", key instanceof Number ? key : format.show(key));
    }
}
