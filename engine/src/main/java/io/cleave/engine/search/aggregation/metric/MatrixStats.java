package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.support.json.Options;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The moments of some fields, and how each varies with each other. */
public final class MatrixStats extends Correlated {
    private static final int MAX_FIELDS = 64;

    /**
     * After the count, each field has the sums of its first four powers, and of its product with each field. Last come the
     * <em>origins</em>: each field's least value, from which its others are measured. Sums from zero would lose a small spread.
     */
    private static final int POWERS = 4;

    private final List<String> names;
    private final String mode;

    public MatrixStats(Spec spec) {
        super(spec);
        names = spec.options().strings("fields");
        if (names.isEmpty() || names.size() > MAX_FIELDS) {
            throw spec.options().refusal("needs from 1 to %d [fields]".formatted(MAX_FIELDS));
        }
        mode = spec.options().oneOf("mode", "avg", "min", "max", "sum");
        Options missing = spec.options().object("missing");
        names.forEach(name -> addInput(
                spec,
                Options.of(
                        name,
                        missing.has(name)
                                ? Map.of("field", name, "missing", missing.required(name))
                                : Map.of("field", name))));
        missing.done();
    }

    private int offset(int field) {
        return 1 + field * (POWERS + names.size());
    }

    @Override
    int width() {
        return origin(names.size());
    }

    private int origin(int field) {
        return offset(names.size()) + field;
    }

    /** Makes the value the field's origin, if it is the first or the least so far. */
    private void reach(int field, double value, double[] sums) {
        if (sums[0] > 0 && value >= sums[origin(field)]) {
            return;
        }
        double by = sums[0] == 0 ? 0 : sums[origin(field)] - value;
        sums[origin(field)] = value;
        int at = offset(field);
        for (int other = 0; other < names.size(); other++) {
            double gain = by * sums[offset(other)];
            sums[at + POWERS + other] += gain;
            sums[offset(other) + POWERS + field] += gain;
        }
        sums[at + POWERS + field] += sums[0] * by * by;
        sums[at + 3] += by * (4 * sums[at + 2] + by * (6 * sums[at + 1] + by * (4 * sums[at] + by * sums[0])));
        sums[at + 2] += by * (3 * sums[at + 1] + by * (3 * sums[at] + by * sums[0]));
        sums[at + 1] += by * (2 * sums[at] + by * sums[0]);
        sums[at] += by * sums[0];
    }

    @Override
    void combine(double[] more, double[] sums) {
        if (more[0] > 0) {
            for (int field = 0; field < names.size(); field++) {
                reach(field, more[origin(field)], sums);
                reach(field, sums[origin(field)], more);
            }
            for (int at = 0; at < origin(0); at++) {
                sums[at] += more[at];
            }
        }
    }

    @Override
    void add(DoubleSummaryStatistics[] document, double[] sums) {
        double[] values = Arrays.stream(document)
                .mapToDouble(all -> switch (mode) {
                    case "min" -> all.getMin();
                    case "max" -> all.getMax();
                    case "sum" -> all.getSum();
                    default -> all.getAverage();
                })
                .toArray();
        for (int field = 0; field < values.length; field++) {
            reach(field, values[field], sums);
            values[field] -= sums[origin(field)];
        }
        sums[0]++;
        for (int field = 0; field < values.length; field++) {
            for (int power = 0; power < POWERS; power++) {
                sums[offset(field) + power] += Math.pow(values[field], power + 1);
            }
            for (int other = 0; other < values.length; other++) {
                sums[offset(field) + POWERS + other] += values[field] * values[other];
            }
        }
    }

    @Override
    Figures figures(double[] sums) {
        long count = (long) sums[0];
        return count == 0
                ? Figures.of(ValueFormat.DECIMAL, "doc_count", count)
                : Figures.of(
                        ValueFormat.DECIMAL,
                        "doc_count",
                        count,
                        "fields",
                        IntStream.range(0, names.size())
                                .mapToObj(field -> describe(field, sums))
                                .toList());
    }

    private double covariance(int field, int other, double[] sums) {
        return (sums[offset(field) + POWERS + other] - sums[offset(field)] * sums[offset(other)] / sums[0])
                / (sums[0] - 1);
    }

    private Map<String, Object> describe(int field, double[] sums) {
        double[] raw = Arrays.stream(sums, offset(field), offset(field) + POWERS)
                .map(sum -> sum / sums[0])
                .toArray();
        double mean = raw[0];
        double second = raw[1] - mean * mean;
        Map<String, Double> covariances = new LinkedHashMap<>();
        Map<String, Double> correlations = new LinkedHashMap<>();
        for (int other = 0; other < names.size(); other++) {
            covariances.put(names.get(other), covariance(field, other, sums));
            correlations.put(
                    names.get(other),
                    covariance(field, other, sums)
                            / Math.sqrt(covariance(field, field, sums) * covariance(other, other, sums)));
        }
        return Figures.of(
                        ValueFormat.DECIMAL,
                        "name",
                        names.get(field),
                        "count",
                        (long) sums[0],
                        "mean",
                        sums[origin(field)] + mean,
                        "variance",
                        covariance(field, field, sums),
                        "skewness",
                        (raw[2] - 3 * mean * raw[1] + 2 * Math.pow(mean, 3)) / Math.pow(second, 1.5),
                        "kurtosis",
                        (raw[3] - 4 * mean * raw[2] + 6 * mean * mean * raw[1] - 3 * Math.pow(mean, 4))
                                / (second * second),
                        "covariance",
                        covariances,
                        "correlation",
                        correlations)
                .values();
    }
}
