package io.cleave.engine.search.aggregation.metric;

import io.cleave.engine.schema.geo.GeoPoint;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Figures;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.function.Function;
import java.util.stream.Stream;

/** A metric whose state is the {@link Moments} of a few numbers that are made of each value. */
public final class Summed extends Sketched {
    private static final int BYTES_OF_MOMENTS = 160;

    /** Adds a stored value to the moments. */
    @FunctionalInterface
    private interface Adder {
        void add(long stored, Moments[] into);
    }

    private final String type;
    private final int width;
    private final Adder adder;
    private final Function<Moments[], Figures> figures;

    private Summed(Spec spec, Values values, int width, Adder adder, Function<Moments[], Figures> figures) {
        super(values);
        this.type = spec.type();
        this.width = width;
        this.adder = adder;
        this.figures = figures;
    }

    public static Summed extendedStats(Spec spec) {
        Values values = Values.parse(spec, "double").numeric(spec);
        double sigma = Moments.sigma(spec);
        return new Summed(
                spec,
                values,
                1,
                (stored, into) -> into[0].add(values.format().toDouble(stored)),
                moments -> moments[0].extended(values.format(), sigma));
    }

    /** Latitudes, and the longitudes west and east of Greenwich. */
    private static void addPoint(long stored, Moments[] into) {
        GeoPoint point = GeoPoint.decode(stored);
        into[0].add(point.lat());
        into[point.lon() < 0 ? 1 : 2].add(point.lon());
    }

    public static Summed centroid(Spec spec) {
        return new Summed(spec, Values.ofPoints(spec), 3, Summed::addPoint, moments -> {
            long count = moments[0].plain().getCount();
            return count == 0
                    ? Figures.of(ValueFormat.DECIMAL, "count", count)
                    : Figures.of(
                            ValueFormat.DECIMAL,
                            "location",
                            point(
                                    moments[0].mean(),
                                    (moments[1].plain().getSum()
                                                    + moments[2].plain().getSum())
                                            / count),
                            "count",
                            count);
        });
    }

    public static Summed bounds(Spec spec) {
        boolean mayWrap = spec.options().flag("wrap_longitude", true);
        return new Summed(spec, Values.ofPoints(spec), 3, Summed::addPoint, moments -> {
            DoubleSummaryStatistics lats = moments[0].plain();
            DoubleSummaryStatistics west = moments[1].plain();
            DoubleSummaryStatistics east = moments[2].plain();
            double left = Math.min(west.getMin(), east.getMin());
            double right = Math.max(west.getMax(), east.getMax());
            boolean wraps = mayWrap
                    && west.getCount() > 0
                    && east.getCount() > 0
                    && 360 - east.getMin() + west.getMax() < right - left;
            return lats.getCount() == 0
                    ? Figures.of(ValueFormat.DECIMAL)
                    : Figures.of(
                            ValueFormat.DECIMAL,
                            "bounds",
                            Figures.of(
                                    ValueFormat.DECIMAL,
                                    "top_left",
                                    point(lats.getMax(), wraps ? east.getMin() : left),
                                    "bottom_right",
                                    point(lats.getMin(), wraps ? west.getMax() : right)));
        });
    }

    private static Figures point(double lat, double lon) {
        return Figures.of(ValueFormat.DECIMAL, "lat", lat, "lon", lon);
    }

    @Override
    public String typeName() {
        return type;
    }

    @Override
    public Sketch newResult() {
        MemoryAccount.current().charge((long) BYTES_OF_MOMENTS * width);
        return new State();
    }

    private final class State implements Sketch, Figured {
        private final Moments[] moments =
                Stream.generate(Moments::new).limit(width).toArray(Moments[]::new);

        @Override
        public void add(long[] stored, int from, int to) {
            for (int row = from; row < to; row++) {
                adder.add(stored[row], moments);
            }
        }

        @Override
        public long bytes() {
            return 0;
        }

        @Override
        public void read(WireReader in) {
            Arrays.stream(moments).forEach(each -> each.merge(in));
        }

        @Override
        public void write(WireWriter out) {
            Arrays.stream(moments).forEach(each -> each.write(out));
        }

        @Override
        public Figures figures() {
            return figures.apply(moments);
        }
    }
}
