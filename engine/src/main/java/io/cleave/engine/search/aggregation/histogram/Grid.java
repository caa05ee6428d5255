package io.cleave.engine.search.aggregation.histogram;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.Rounding;
import java.util.function.Consumer;

/** The cells of a histogram. A long names each, and they sort as their values do. */
public sealed interface Grid {
    /** The cell of a key. */
    long cellOf(Number key);

    long next(long cell);

    /** The key at which a cell starts. */
    Number start(long cell);

    /** Replaces the doc value in each row with its cell. It may keep state, so each aggregator takes its own. */
    Consumer<Rows> newRounder(Values values);

    static Grid parse(Spec spec, Values values) {
        Options options = spec.options();
        if (spec.type().equals("date_histogram")) {
            return new Dates(Rounding.parse(options, values.zone()));
        }
        double interval = options.requiredNumber("interval");
        if (interval <= 0) {
            throw options.refusal("needs an [interval] above zero");
        }
        return new Steps(interval, options.number("offset", 0));
    }

    static Values values(Spec spec) {
        return Values.parse(spec, spec.type().equals("date_histogram") ? "date" : "double")
                .numeric(spec);
    }

    record Steps(double interval, double offset) implements Grid {
        @Override
        public long cellOf(Number key) {
            return cellOf(key.doubleValue());
        }

        private long cellOf(double value) {
            double cell = Math.floor((value - offset) / interval);
            if (Math.abs(cell) >= 0x1p63) {
                throw Options.illegal("the [interval] of the histogram is too small for the value " + value);
            }
            return (long) cell;
        }

        @Override
        public long next(long cell) {
            return cell + 1;
        }

        @Override
        public Number start(long cell) {
            return cell * interval + offset;
        }

        @Override
        public Consumer<Rows> newRounder(Values values) {
            return rows -> {
                for (int row = 0; row < rows.size; row++) {
                    rows.values[row] = cellOf(values.format().toDouble(rows.values[row]));
                }
            };
        }
    }

    record Dates(Rounding rounding) implements Grid {
        private static final int REMEMBERED = 512;

        @Override
        public long cellOf(Number key) {
            return rounding.floor(key.longValue());
        }

        @Override
        public long next(long cell) {
            return rounding.next(cell);
        }

        @Override
        public Number start(long cell) {
            return cell;
        }

        /**
         * Calendars are slow, so this cuts time into stretches no longer than a cell, and remembers for each the starts
         * of the cell that it begins in and of the next two.
         */
        @Override
        public Consumer<Rows> newRounder(Values values) {
            if (values.format().kind() == ValueFormat.Kind.DECIMAL) {
                throw Options.illegal("a date_histogram needs a date or a whole number");
            }
            long length = rounding.constantLength();
            if (length > 0) {
                long origin = rounding.floor(0);
                return rows -> {
                    long cell = origin;
                    for (int row = 0; row < rows.size; row++) {
                        long time = rows.values[row];
                        // A division takes far longer than this test, and neighbours are often in one cell.
                        if (time < cell || Long.compareUnsigned(time - cell, length) >= 0) {
                            cell = time - Math.floorMod(time - origin, length);
                        }
                        rows.values[row] = cell;
                    }
                };
            }
            int shift = Long.SIZE - 1 - Long.numberOfLeadingZeros(rounding.typicalLength());
            long[] starts = new long[REMEMBERED * 3];
            return rows -> {
                for (int row = 0; row < rows.size; row++) {
                    long time = rows.values[row];
                    int at = ((int) (time >> shift) & (REMEMBERED - 1)) * 3;
                    if (time < starts[at] || time >= starts[at + 2]) {
                        remember(starts, at, time >> shift << shift);
                        if (time >= starts[at + 2]) {
                            remember(starts, at, time);
                        }
                    }
                    rows.values[row] = starts[at + (int) ((starts[at + 1] - 1 - time) >>> 63)];
                }
            };
        }

        private void remember(long[] starts, int at, long time) {
            starts[at] = rounding.floor(time);
            starts[at + 1] = rounding.next(starts[at]);
            starts[at + 2] = rounding.next(starts[at + 1]);
        }
    }
}
