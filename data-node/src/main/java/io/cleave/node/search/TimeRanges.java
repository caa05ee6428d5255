package io.cleave.node.search;

import io.cleave.node.aggregation.Aggregations;
import io.cleave.node.mapping.DateField;
import io.cleave.node.mapping.Mapping;
import io.cleave.node.query.QueryContext;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.PointValues;
import org.apache.lucene.search.IndexOrDocValuesQuery;
import org.apache.lucene.search.PointRangeQuery;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** The ranges of dates that every match of a search must lie in. A core with no date in one of them is skipped. */
final class TimeRanges {
    static final TimeRanges NONE = new TimeRanges(0);

    /** A {@code range} query, and what it comes to for each way of reading dates. */
    private record Required(String field, Object query, Map<String, Query> byFormat) {}

    private final List<Required> required = new ArrayList<>(0);
    private final long now;

    private TimeRanges(long now) {
        this.now = now;
    }

    static TimeRanges of(Task task) {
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

    boolean isEmpty() {
        return required.isEmpty();
    }

    boolean mayMatch(Mapping mapping, DirectoryReader core) throws IOException {
        for (Required range : required) {
            if (mapping.field(range.field) instanceof DateField field
                    && built(range, field, mapping) instanceof IndexOrDocValuesQuery either
                    && either.getIndexQuery() instanceof PointRangeQuery points
                    && !overlaps(points, field.name(), core)) {
                return false;
            }
        }
        return true;
    }

    /** Built once for all collections that read dates alike, which a year of daily ones do. */
    private Query built(Required range, DateField field, Mapping mapping) {
        return range.byFormat.computeIfAbsent(
                field.dates(null, ZoneOffset.UTC, now).format().name(),
                _ -> new QueryContext(mapping, "", now).build(range.query));
    }

    private static boolean overlaps(PointRangeQuery range, String field, DirectoryReader core) throws IOException {
        for (LeafReaderContext leaf : core.leaves()) {
            PointValues dates = leaf.reader().getPointValues(field);
            if (dates == null
                    ? leaf.reader().getFieldInfos().fieldInfo(field) != null
                    : Arrays.compareUnsigned(dates.getMaxPackedValue(), range.getLowerPoint()) >= 0
                            && Arrays.compareUnsigned(dates.getMinPackedValue(), range.getUpperPoint()) <= 0) {
                return true;
            }
        }
        return false;
    }
}
