package io.cleave.engine.schema.mapping;

import com.google.common.collect.Maps;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.Query;

/** A range of numbers, dates or addresses. Its ends are read as a field of that type reads a value. */
abstract class RangeField extends StructuredField implements Extensive {
    RangeField(FieldSpec spec) {
        super(spec, false);
        // Nothing reads the doc values of a range, so none are kept.
        spec.options().acceptHints("doc_values");
    }

    /** The range as Lucene takes it. */
    abstract IndexableField encode(Object json);

    abstract Object showEnd(String end, ValueFormat format);

    static Bounds bounds(Object json) {
        Options options = Options.of("range", json);
        boolean includesLower = !options.has("gt");
        boolean includesUpper = !options.has("lt");
        Bounds bounds = new Bounds(
                options.scalar(includesLower ? "gte" : "gt"),
                includesLower,
                options.scalar(includesUpper ? "lte" : "lt"),
                includesUpper,
                null,
                ZoneOffset.UTC,
                0);
        options.done();
        return bounds;
    }

    static CleaveException empty() {
        return Options.illegal("the lower end of the range is above its upper end");
    }

    @Override
    final void addWhole(Object json, List<IndexableField> document, Surroundings around) {
        each(json).forEach(range -> emit(encode(range), document));
    }

    @Override
    public final boolean can(Ability ability) {
        return (ability == Ability.TERM || ability == Ability.RANGE) ? isIndexed() : super.can(ability);
    }

    @Override
    public final Query rangeQuery(Bounds bounds) {
        return rangeQuery(bounds, Relation.INTERSECTS);
    }

    @Override
    public final List<Object> showWhole(Object json, ValueFormat format) {
        return each(json).stream()
                .map(range -> range instanceof Map
                        ? Maps.transformValues(
                                Options.of("range", range).entries(), end -> showEnd(end.toString(), format))
                        : range)
                .map(shown -> shown instanceof Map<?, ?> ends ? new LinkedHashMap<>(ends) : shown)
                .toList();
    }
}
