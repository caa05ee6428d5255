package io.cleave.ui;

import java.util.Arrays;
import java.util.Locale;

/**
 * A line over time, as an SVG path in a box of 300 by 60.
 *
 * @param latest the last value, with its unit
 * @param peak the highest
 */
public record Chart(String title, String latest, String peak, String line, String area) {
    /** The newest value is at the right edge, and {@code slots} would fill the width. NaN leaves a gap. */
    public static Chart of(String title, String unit, double[] values, int slots, double leastTop) {
        double peak = Arrays.stream(values)
                .filter(value -> !Double.isNaN(value))
                .max()
                .orElse(Double.NaN);
        double top = Math.max(leastTop, peak);
        StringBuilder line = new StringBuilder();
        StringBuilder area = new StringBuilder();
        for (int i = 0; i < values.length; i++) {
            if (!Double.isNaN(values[i])) {
                double x = 300.0 * (slots - values.length + i) / (slots - 1);
                String point = String.format(Locale.ROOT, "%.1f %.1f", x, 58 - 54 * values[i] / top);
                boolean first = i == 0 || Double.isNaN(values[i - 1]);
                line.append(first ? "M" + point + "h0" : "L" + point);
                area.append(first ? String.format(Locale.ROOT, "M%.1f 60L", x) : "L")
                        .append(point);
                if (i + 1 == values.length || Double.isNaN(values[i + 1])) {
                    area.append("V60Z");
                }
            }
        }
        return new Chart(
                title,
                format(values.length == 0 ? Double.NaN : values[values.length - 1], unit),
                format(peak, unit),
                line.toString(),
                area.toString());
    }

    private static String format(double value, String unit) {
        return Double.isNaN(value)
                ? "–"
                : String.format(Locale.ROOT, value > 0 && value < 10 ? "%.1f" : "%,.0f", value) + unit;
    }
}
