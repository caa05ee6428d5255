package io.cleave.engine.search.run;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.query.Clause;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.query.RangeClause;
import io.cleave.engine.search.segment.FieldRanges;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.search.IndexOrDocValuesQuery;
import org.apache.lucene.search.NumericDocValuesRangeQuery;
import org.apache.lucene.search.Query;

/** The ranges of dates that every match of a search must lie in. A core with no date in one of them is skipped. */
public final class TimeRanges {
    public static final TimeRanges NONE = new TimeRanges(0);

    /** A {@code range} query, and what it comes to for each way of reading dates. */
    private record Required(RangeClause query, Map<String, Span> byFormat) {}

    private record Span(long from, long to) {
        static final Span ALL = new Span(Long.MIN_VALUE, Long.MAX_VALUE);
    }

    private final List<Required> required = new ArrayList<>(0);
    private final long now;

    private TimeRanges(long now) {
        this.now = now;
    }

    public static TimeRanges of(PartTask task) {
        TimeRanges ranges = new TimeRanges(task.now());
        ranges.gather(task.request().query());
        ranges.required.removeIf(
                range -> task.request().runtimeFields().keySet().stream().anyMatch(range.query.field()::startsWith));

        return ranges.required.isEmpty()
                        || !task.request().extras().suggestions().isEmpty()
                        || Aggregations.looksPastTheQuery(task.request().aggregations())
                ? NONE
                : ranges;
    }

    private void gather(Clause query) {
        if (query instanceof RangeClause range) {
            required.add(new Required(range, new HashMap<>()));
        }
        query.required().forEach(this::gather);
    }

    public boolean mayMatch(Mapping mapping, DirectoryReader core, FieldRanges fieldRanges) throws IOException {
        for (Required range : required) {
            MappedField field = mapping.field(range.query.field());
            if (field != null && field.isDate() && field.storesValues()) {
                Span span = spanOf(range, field, mapping);
                FieldRanges.Extent dates = fieldRanges.of(core, field.name());
                if (!span.equals(Span.ALL) && (dates.greatest() < span.from || dates.least() > span.to)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Built once for all collections that read dates alike, which a year of daily ones do. */
    private Span spanOf(Required range, MappedField field, Mapping mapping) {
        return range.byFormat.computeIfAbsent(
                field.type() + mapping.definitionOf(field).get("format"),
                _ -> spanOf(new QueryContext(mapping, "", now).build(range.query)));
    }

    private static Span spanOf(Query query) {
        return switch (query) {
            case IndexOrDocValuesQuery either -> spanOf(either.getRandomAccessQuery());
            case NumericDocValuesRangeQuery range -> new Span(range.lowerValue(), range.upperValue());
            default -> Span.ALL;
        };
    }
}
