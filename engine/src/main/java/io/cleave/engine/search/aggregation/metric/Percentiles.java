package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.Rendering;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** The metrics of a {@link Distribution}: percentiles, their ranks, a box plot, and the median absolute deviation. */
public final class Percentiles extends Sketched {
    private static final int CELLS_PER_COMPRESSION = 20;

    private final String type;
    private final Supplier<Distribution> empty;
    private final Function<Distribution, Reduced.Metric> metric;

    public Percentiles(Spec spec) {
        super(Values.parse(spec, "double").numeric(spec));
        Options options = spec.options();
        boolean hasMethods = spec.type().startsWith("percentile");
        boolean hdr = hasMethods && options.has("hdr");
        type = hasMethods ? (hdr ? "hdr_" : "tdigest_") + spec.type() : spec.type();
        Options method =
                hasMethods ? options.object(hdr ? "hdr" : "tdigest") : options.split("compression", "execution_hint");
        int precision = hdr
                ? method.integer("number_of_significant_value_digits", 3, 0, 5)
                : compression(spec, method, hasMethods);
        empty = hdr ? () -> new Distribution.Hdr(precision) : () -> new ValueCells(CELLS_PER_COMPRESSION * precision);
        method.acceptHints("execution_hint");
        method.done();
        metric = switch (spec.type()) {
            case "percentiles" -> {
                Shares shares = Shares.percents(options);
                yield spread -> shares.of(percent -> spread.at(Math.clamp(percent, 0, 100)), values.format());
            }
            case "percentile_ranks" -> {
                Shares shares = Shares.parse(options, "values", options.scalars("values"));
                yield spread -> shares.of(spread::rankOf, ValueFormat.DECIMAL);
            }
            case "boxplot" -> spread -> boxPlot((ValueCells) spread);
            default -> spread -> deviation((ValueCells) spread);
        };
    }

    /** Below 10 the cells would be too coarse to tell anything. */
    private static int compression(Spec spec, Options method, boolean mayBeZero) {
        double given = method.number("compression", spec.type().equals("median_absolute_deviation") ? 1000 : 100);
        if (given < 0 || (given == 0 && !mayBeZero)) {
            throw Options.illegal("[compression] must be greater than %s0. Found [%s] in [%s]"
                    .formatted(mayBeZero ? "or equal to " : "", given, spec.name()));
        }
        if (given > 10_000) {
            throw method.refusal("takes a [compression] of at most 10000");
        }
        return Math.max(10, (int) given);
    }

    private Figures boxPlot(ValueCells spread) {
        double first = spread.at(25);
        double third = spread.at(75);
        DoubleSummaryStatistics within = spread.sample()
                .filter(value -> value >= first - 1.5 * (third - first) && value <= third + 1.5 * (third - first))
                .summaryStatistics();
        return Figures.of(
                values.format(),
                "min",
                spread.at(0),
                "max",
                spread.at(100),
                "q1",
                first,
                "q2",
                spread.at(50),
                "q3",
                third,
                "lower",
                within.getCount() == 0 ? Double.NaN : within.getMin(),
                "upper",
                within.getCount() == 0 ? Double.NaN : within.getMax());
    }

    private Figures deviation(ValueCells spread) {
        double median = spread.at(50);
        Distribution deviations = empty.get();
        spread.sample().forEach(value -> deviations.add(Math.abs(value - median)));
        return Figures.of(values.format(), "value", deviations.at(50));
    }

    @Override
    public String typeName() {
        return type;
    }

    @Override
    public Sketch newResult() {
        Distribution spread = empty.get();
        return new Sketch() {
            @Override
            public void add(long[] stored, int from, int to) {
                for (int row = from; row < to; row++) {
                    spread.add(values.format().toDouble(stored[row]));
                }
            }

            @Override
            public long bytes() {
                return spread.bytes();
            }

            @Override
            public boolean hasSeveralValues() {
                return metric.apply(spread).hasSeveralValues();
            }

            @Override
            public void write(WireWriter out) {
                spread.write(out);
            }

            @Override
            public void read(WireReader in) {
                spread.read(in);
            }

            @Override
            public double value(List<String> path) {
                return metric.apply(spread).value(path);
            }

            @Override
            public void render(Rendering out) {
                metric.apply(spread).render(out);
            }
        };
    }
}
