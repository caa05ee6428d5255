package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Reduced;
import io.cleave.engine.search.aggregation.tree.Rendering;
import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.function.DoubleUnaryOperator;

/** The points at which a distribution is shown: percents, or the values whose ranks are wanted. */
public record Shares(List<Double> points, boolean keyed) {
    private static final List<Object> USUAL = List.of(1, 5, 25, 50, 75, 95, 99);
    private static final int MAX_POINTS = 1000;

    public static Shares percents(Options options) {
        Shares shares = parse(options, "percents", options.has("percents") ? options.scalars("percents") : USUAL);
        if (shares.points.getFirst() < 0 || shares.points.getLast() > 100) {
            throw options.refusal("needs [percents] from 0 to 100");
        }
        return shares;
    }

    static Shares parse(Options options, String key, List<Object> given) {
        if (given.isEmpty() || given.size() > MAX_POINTS) {
            throw options.refusal("needs from 1 to %d [%s]".formatted(MAX_POINTS, key));
        }
        return new Shares(
                given.stream()
                        .map(point -> options.toNumber(key, point))
                        .sorted()
                        .distinct()
                        .toList(),
                options.flag("keyed", true));
    }

    public Reduced.Metric of(DoubleUnaryOperator distribution, ValueFormat format) {
        return new Reduced.Metric() {
            @Override
            public boolean hasSeveralValues() {
                return points.size() > 1;
            }

            @Override
            public double value(List<String> path) {
                if (path.size() != 1 && points.size() > 1) {
                    throw Options.illegal(
                            "buckets_path must reference either a number value or a single value numeric metric aggregation: name one of the values "
                                    + points);
                }
                return distribution.applyAsDouble(
                        path.isEmpty()
                                ? points.getFirst()
                                : Options.of("path", null).toNumber("path", path.getFirst()));
            }

            @Override
            public void render(Rendering out) {
                var _ = keyed
                        ? out.json.writeObjectPropertyStart("values")
                        : out.json.writeArrayPropertyStart("values");
                for (double point : points) {
                    if (keyed) {
                        out.number(Double.toString(point), distribution.applyAsDouble(point), format);
                    } else {
                        out.json.writeStartObject().writeNumberProperty("key", point);
                        out.number("value", distribution.applyAsDouble(point), format);
                        out.json.writeEndObject();
                    }
                }
                var _ = keyed ? out.json.writeEndObject() : out.json.writeEndArray();
            }
        };
    }
}
