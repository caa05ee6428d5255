package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.MetadataFields;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.CalendarUnit;
import io.cleave.engine.support.time.Rounding;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A sum or a count, for each {@code unit} of the time that a bucket of a date histogram covers. */
public final class Rate implements Aggregation {
    private final Stats total;
    private final double unitsPerBucket;
    private final ValueFormat format;

    public Rate(Spec spec) {
        Options options = spec.options();
        Options histogram = histogramAbove(spec);
        Rounding interval = Rounding.parse(histogram, ZoneOffset.UTC);
        String name = options.string("unit");
        Rounding unit = name == null
                ? interval
                : Rounding.parse(Options.of("unit", Map.of("calendar_interval", name)), ZoneOffset.UTC);
        if (isOfMonths(unit) != isOfMonths(interval)) {
            throw options.refusal(
                    "needs a [unit] of months, quarters or years if the histogram has such an interval, and only then");
        }
        unitsPerBucket = (double) interval.typicalLength() / unit.typicalLength();
        format = ValueFormat.DECIMAL.withPattern(options.string("format"));
        total = new Stats(
                (options.has("field") || options.has("script"))
                        ? spec.part(options.oneOf("mode", "sum", "value_count"), options)
                        : spec.part("value_count", Options.of("rate", Map.of("field", MetadataFields.INDEX))));
    }

    private static Options histogramAbove(Spec spec) {
        Spec.Parent parent = spec.parent();
        List<Object> histograms = parent == null
                ? List.of()
                : switch (parent.type()) {
                    case "date_histogram" -> List.of(parent.json());
                    case "composite" ->
                        Options.of("composite", parent.json()).list("sources").stream()
                                .flatMap(source -> Options.of("sources", source).entries().values().stream())
                                .flatMap(typed -> Stream.ofNullable(
                                        Options.of("sources", typed).take("date_histogram")))
                                .toList();
                    default -> List.of();
                };
        if (histograms.size() != 1) {
            throw spec.options()
                    .refusal("can only be used directly in a [date_histogram], or in a [composite] that has one");
        }
        return Options.of("date_histogram", histograms.getFirst());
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
                return Figures.of(format, "value", sum.value(List.of()) / unitsPerBucket);
            }
        };
    }
}
