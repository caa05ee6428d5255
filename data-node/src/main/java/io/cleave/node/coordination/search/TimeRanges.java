package io.cleave.node.coordination.search;

import io.cleave.engine.schema.mapping.DateField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.aggregation.Aggregations;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.FieldRanges;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.document.LongPoint;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.search.IndexOrDocValuesQuery;
import org.apache.lucene.search.PointRangeQuery;
import org.jspecify.annotations.Nullable;

/** The ranges of dates that every match of a search must lie in. A core with no date in one of them is skipped. */
final class TimeRanges {
    static final TimeRanges NONE = new TimeRanges(0);

    /** A {@code range} query, and what it comes to for each way of reading dates. */
    private record Required(String field, Object query, Map<String, Span> byFormat) {}

    private record Span(long from, long to) {
        static final Span ALL = new Span(Long.MIN_VALUE, Long.MAX_VALUE);
    }

    private final List<Required> required = new ArrayList<>(0);
    private final long now;

    private TimeRanges(long now) {
        this.now = now;
    }

    static TimeRanges of(PartTask task) {
        TimeRanges ranges = new TimeRanges(task.now());
        ranges.gather(task.request().query());
        return ranges.required.isEmpty()
                        || Aggregations.looksPastTheQuery(task.request().aggregations())
                ? NONE
                : ranges;
    }

    /** What is malformed is passed over here, and refused when the query is built. */
    private void gather(@Nullable Object query) {
        if (query instanceof List<?> clauses) {
            clauses.forEach(this::gather);
        } else if (query instanceof Map<?, ?> typed && typed.size() == 1) {
            if (typed.get("range") instanceof Map<?, ?> range && range.size() == 1) {
                required.add(new Required(range.keySet().iterator().next().toString(), query, new HashMap<>()));
            } else if (typed.get("bool") instanceof Map<?, ?> bool) {
                gather(bool.get("filter"));
                gather(bool.get("must"));
            } else if (typed.get("constant_score") instanceof Map<?, ?> constant) {
                gather(constant.get("filter"));
            }
        }
    }

    boolean mayMatch(Mapping mapping, DirectoryReader core, FieldRanges fieldRanges) throws IOException {
        for (Required range : required) {
            if (mapping.field(range.field) instanceof DateField field) {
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
    private Span spanOf(Required range, DateField field, Mapping mapping) {
        return range.byFormat.computeIfAbsent(
                field.dates(null, ZoneOffset.UTC, now).format().name(),
                _ -> new QueryContext(mapping, "", now).build(range.query) instanceof IndexOrDocValuesQuery either
                                && either.getIndexQuery() instanceof PointRangeQuery points
                        ? new Span(
                                LongPoint.decodeDimension(points.getLowerPoint(), 0),
                                LongPoint.decodeDimension(points.getUpperPoint(), 0))
                        : Span.ALL);
    }
}
