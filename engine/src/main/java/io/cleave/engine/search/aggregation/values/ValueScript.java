package io.cleave.engine.search.aggregation.values;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.script.Script;
import io.cleave.engine.script.runtime.Scriptable;
import io.cleave.engine.search.aggregation.tree.Scope;
import java.io.IOException;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The script of an aggregation's values. With a field, it changes each of that field's, which it sees as {@code _value}. */
final class ValueScript extends ScoredScript {
    private @Nullable Object value;

    private ValueScript(Script script, Scope scope) throws IOException {
        super(script, ValueScript.class, scope);
    }

    @Scriptable(variable = "_value")
    @Nullable
    Object value() {
        return value;
    }

    static ComputedSeries series(Script script, Values values, Scope scope) throws IOException {
        ValueScript execution = new ValueScript(script, scope);
        return new ComputedSeries(scope, values.format(), leaf -> doc -> {
            execution.moveTo(leaf, doc);
            return execution.keys(values);
        });
    }

    private List<?> keys(Values values) {
        if (values.field() == null) {
            Object result = run();
            if (result instanceof Number || result instanceof String) {
                return List.of(keyOf(result, values.format()));
            }
            return values.orMissing(keysOf(result, values.format()));
        }
        List<Object> keys = new ArrayList<>(1);
        for (Object stored : valuesOfField(values.field().name())) {
            value = stored instanceof ZonedDateTime time
                    ? (Object) time.toInstant().toEpochMilli()
                    : stored;
            keys.addAll(keysOf(run(), values.format()));
        }
        return values.orMissing(keys);
    }

    private List<Object> keysOf(@Nullable Object result, ValueFormat format) {
        return valuesOf(result).stream().map(each -> keyOf(each, format)).toList();
    }
}
