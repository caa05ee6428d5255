package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.support.json.Options;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** A metric that is some numbers, by name. One that is named "value" needs no name in a path. */
public record Figures(SequencedMap<String, Object> values, ValueFormat format) implements Reduced.Metric {
    /** A double is shown in the format, and figures as an object. Anything else is shown as it is. */
    public static Figures of(ValueFormat format, Object... namesAndValues) {
        SequencedMap<String, Object> values = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            values.put(namesAndValues[i].toString(), namesAndValues[i + 1]);
        }
        return new Figures(values, format);
    }

    @Override
    public void render(Rendering out) {
        values.forEach((name, value) -> {
            switch (value) {
                case Double number -> out.number(name, number, format);
                case Figures inner -> {
                    out.json.writeObjectPropertyStart(name);
                    inner.render(out);
                    out.json.writeEndObject();
                }
                default -> out.json.writePOJOProperty(name, value);
            }
        });
    }

    @Override
    public Object property(List<String> path) {
        String name = path.isEmpty() ? "value" : String.join(".", path);
        Object value = values.get(name);
        if (value == null && values.get("std_deviation_bounds") instanceof Figures bounds) {
            value = bounds.values.get(name.replaceFirst("^std_(deviation_bounds\\.)?", ""));
        }
        if (value == null) {
            throw Options.illegal("the path must name one of the values %s, not [%s]".formatted(values.keySet(), name));
        }
        return value instanceof Number number ? (Object) number.doubleValue() : value;
    }

    @Override
    public double value(List<String> path) {
        return property(path) instanceof Double number ? number : Double.NaN;
    }
}
