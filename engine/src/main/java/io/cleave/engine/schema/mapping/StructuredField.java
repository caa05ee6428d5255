package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.time.ZoneId;
import java.util.List;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** A field whose values may be objects or arrays, such as points, ranges or vectors. */
abstract class StructuredField extends MappedField {
    StructuredField(FieldSpec spec, boolean mayHaveDocValues) {
        super(spec, mayHaveDocValues);
    }

    @Override
    public final boolean takesWholeValues() {
        return true;
    }

    @Override
    abstract void addWhole(Object json, List<IndexableField> document, Surroundings around);

    @Override
    final void add(String value, List<IndexableField> document) {
        throw new IllegalStateException(type() + " takes only whole values");
    }

    @Override
    public boolean can(Ability ability) {
        return ability == Ability.FETCH;
    }

    @Override
    public Query rangeQuery(Bounds bounds) {
        throw Options.illegal(whyNot(Ability.RANGE));
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return ValueFormat.TEXT.withPattern(pattern);
    }

    /** The values of a field for which an array is several of them. Nulls are left out. */
    static List<Object> each(@Nullable Object json) {
        return json instanceof List<?> list
                ? list.stream().flatMap(element -> each(element).stream()).toList()
                : Options.asList(json);
    }
}
