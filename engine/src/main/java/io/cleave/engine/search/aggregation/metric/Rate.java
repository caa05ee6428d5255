package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.MetadataFields;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.Reducing;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.CalendarUnit;
import io.cleave.engine.support.time.DateMath;
import io.cleave.engine.support.time.Rounding;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sum or a count, for each {@code unit} of the time that a bucket of a date histogram covers. */
public final class Rate implements Aggregation {
    private final Stats total;
    private final Rounding interval;
    private final Rounding unit;
    private final ValueFormat format;

    public Rate(Spec spec) {
        Options options = spec.options();
        Options histogram = histogramAbove(spec.parent(), options);
        interval = Rounding.parse(histogram, DateMath.zone(histogram));
        String name = options.string("unit");
        unit = name == null
                ? interval
                : Rounding.parse(Options.of("unit", Map.of("calendar_interval", name)), ZoneOffset.UTC);
        if (isOfMonths(unit)
                ? !isOfMonths(interval)
                : isOfMonths(interval) && !"date_histogram".equals(spec.parentType())) {
            throw options.refusal(
                    "takes a [unit] of months or more only under such an interval, and a shorter one there only directly in the [date_histogram]");
        }
        format = ValueFormat.DECIMAL.withPattern(options.string("format"));
        total = new Stats(
                (options.has("field") || options.has("script"))
                        ? spec.part(options.oneOf("mode", "sum", "value_count"), options)
                        : spec.part("value_count", Options.of("rate", Map.of("field", MetadataFields.INDEX))));
    }

    private static Options histogramAbove(Spec.@Nullable Parent parent, Options own) {
        if (parent == null) {
            throw own.refusal("can only be used within a [date_histogram], or a [composite] that has one");
        }
        List<Object> histograms = switch (parent.type()) {
            case "date_histogram" -> List.of(parent.json());
            case "composite" ->
                Options.of("composite", parent.json()).list("sources").stream()
                        .flatMap(source -> Options.of("sources", source).entries().values().stream())
                        .flatMap(typed ->
                                Stream.ofNullable(Options.of("sources", typed).take("date_histogram")))
                        .toList();
            default -> List.of();
        };
        return histograms.size() == 1
                ? Options.of("date_histogram", histograms.getFirst())
                : histogramAbove(histograms.isEmpty() ? parent.above() : null, own);
    }

    /** Months differ in their number of days. */
    private boolean dependsOnTheBucket() {
        return isOfMonths(interval) && !isOfMonths(unit);
    }

    private static boolean isOfMonths(Rounding rounding) {
        return rounding instanceof Rounding.ByCalendar calendar
                && calendar.unit().compareTo(CalendarUnit.MONTH) >= 0;
    }

    @Override
    public String typeName() {
        return "rate";
    }

    @Override
    public Aggregator start(Scope scope) throws IOException {
        return total.start(scope);
    }

    @Override
    public Result newResult() {
        Result sum = total.newResult();
        return new Figured() {
            @Override
            public void merge(WireReader in) {
                sum.merge(in);
            }

            @Override
            public void write(WireWriter out) {
                sum.write(out);
            }

            @Override
            public Figures figures() {
                if (dependsOnTheBucket()) {
                    throw Options.illegal(
                            "buckets of months cannot be ordered by a [rate] with a shorter [unit]; use [bucket_sort]");
                }
                return over(interval.typicalLength());
            }

            @Override
            public Reduced reduce(Reducing reducing) {
                return dependsOnTheBucket() && reducing.parentKey() instanceof Long start
                        ? over(interval.next(start) - start)
                        : figures();
            }

            private Figures over(long millis) {
                return Figures.of(format, "value", sum.value(List.of()) / ((double) millis / unit.typicalLength()));
            }
        };
    }
}
