package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.error.ErrorCode;
import java.util.DoubleSummaryStatistics;

/** The count, ends, sum and sum of squares of some numbers. */
public final class Moments {
    private final DoubleSummaryStatistics plain = new DoubleSummaryStatistics();
    private final DoubleSummaryStatistics squares = new DoubleSummaryStatistics();

    public static double sigma(Spec spec) {
        double sigma = new Options(spec.type(), spec.options().split("sigma").entries(), ErrorCode.X_CONTENT_PARSE)
                .number("sigma", 2);
        if (sigma < 0) {
            throw Options.illegal(
                    "[sigma] must be greater than or equal to 0. Found [%s] in [%s]".formatted(sigma, spec.name()));
        }
        return sigma;
    }

    public void add(double value) {
        plain.accept(value);
        squares.accept(value * value);
    }

    public void write(WireWriter out) {
        out.writeNumber(plain.getCount())
                .writeDouble(plain.getMin())
                .writeDouble(plain.getMax())
                .writeDouble(plain.getSum())
                .writeDouble(squares.getSum());
    }

    public void merge(WireReader in) {
        plain.combine(new DoubleSummaryStatistics(in.readNumber(), in.readDouble(), in.readDouble(), in.readDouble()));
        squares.accept(in.readDouble());
    }

    public DoubleSummaryStatistics plain() {
        return plain;
    }

    private double ifAny(double value) {
        return plain.getCount() == 0 ? Double.NaN : value;
    }

    public double mean() {
        return ifAny(plain.getAverage());
    }

    /** With a {@code correction} of one, that of the population from which these are a sample. */
    public double variance(int correction) {
        return plain.getCount() <= correction
                ? Double.NaN
                : Math.max(
                        0,
                        (squares.getSum() - plain.getSum() * plain.getSum() / plain.getCount())
                                / (plain.getCount() - correction));
    }

    public Figures stats(ValueFormat format) {
        return Figures.of(
                plain.getCount() == 0 ? ValueFormat.DECIMAL : format,
                "count",
                plain.getCount(),
                "min",
                ifAny(plain.getMin()),
                "max",
                ifAny(plain.getMax()),
                "avg",
                mean(),
                "sum",
                plain.getSum());
    }

    public Figures extended(ValueFormat format, double sigma) {
        double population = Math.sqrt(variance(0));
        double sampling = Math.sqrt(variance(1));
        Figures all = stats(format);
        all.values()
                .putAll(Figures.of(
                                format,
                                "sum_of_squares",
                                ifAny(squares.getSum()),
                                "variance",
                                variance(0),
                                "variance_population",
                                variance(0),
                                "variance_sampling",
                                variance(1),
                                "std_deviation",
                                population,
                                "std_deviation_population",
                                population,
                                "std_deviation_sampling",
                                sampling,
                                "std_deviation_bounds",
                                Figures.of(
                                        format,
                                        "upper",
                                        mean() + sigma * population,
                                        "lower",
                                        mean() - sigma * population,
                                        "upper_population",
                                        mean() + sigma * population,
                                        "lower_population",
                                        mean() - sigma * population,
                                        "upper_sampling",
                                        mean() + sigma * sampling,
                                        "lower_sampling",
                                        mean() - sigma * sampling))
                        .values());
        return all;
    }
}
