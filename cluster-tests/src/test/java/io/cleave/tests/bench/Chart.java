package io.cleave.tests.bench;

import java.util.Formatter;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The latencies of each second of a {@link ReshardRun} as SVG: a panel for each kind of traffic, on a log scale. */
final class Chart {
    private static final int LEFT = 70;
    private static final int WIDTH = 640;
    private static final int PANEL = 200;
    private static final int MARGIN = 40;
    private static final int DECADES = 4;

    private record Line(String name, String colour, ToDoubleFunction<Timing> value) {}

    private static final List<Line> LINES = List.of(
            new Line("p50", "#0072b2", Timing::p50),
            new Line("p95", "#009e73", Timing::p95),
            new Line("p99", "#d55e00", Timing::p99));

    private final ReshardRun run;
    private final Formatter svg = new Formatter(Locale.ROOT);

    private Chart(ReshardRun run) {
        this.run = run;
    }

    static String of(ReshardRun run) {
        Chart chart = new Chart(run);
        int top = MARGIN;
        for (String traffic : run.samples().keySet()) {
            chart.panel(traffic, top);
            top += PANEL + 2 * MARGIN;
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                %s</svg>
                """.formatted(LEFT + WIDTH + MARGIN, top - MARGIN, chart.svg);
    }

    private void panel(String traffic, int top) {
        svg.format(
                "<text x='%d' y='%d' font-weight='bold'>Latency of %s; the reshard is shaded</text>%n",
                LEFT, top - 12, traffic);
        svg.format(
                "<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='#eee'/>%n",
                x(run.from()), top, x(run.to()) - x(run.from()), PANEL);
        for (int millis = 1; millis <= Math.pow(10, DECADES); millis *= 10) {
            svg.format("<path d='M%d %.1fh%d' stroke='#ccc'/>%n", LEFT, y(millis, top), WIDTH);
            svg.format("<text x='%d' y='%.1f' text-anchor='end'>%,d ms</text>%n", LEFT - 6, y(millis, top) + 4, millis);
        }
        for (int second = 0; second <= run.end(); second += 5 * (int) Math.ceil(run.end() / 60)) {
            svg.format("<text x='%.1f' y='%d' text-anchor='middle'>%d s</text>%n", x(second), top + PANEL + 18, second);
        }
        List<Timing> seconds = IntStream.range(0, (int) run.end())
                .mapToObj(second -> run.between(traffic, second, second + 1))
                .toList();
        for (Line line : LINES) {
            String points = IntStream.range(0, seconds.size())
                    .filter(second -> seconds.get(second).perSecond() > 0)
                    .mapToObj(second -> String.format(
                            Locale.ROOT,
                            "%.1f,%.1f",
                            x(second + 0.5),
                            y(line.value.applyAsDouble(seconds.get(second)), top)))
                    .collect(Collectors.joining(" "));
            svg.format("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>%n", points, line.colour);
            svg.format(
                    "<text x='%d' y='%d' fill='%s'>%s</text>%n",
                    LEFT + WIDTH - 180 + 40 * LINES.indexOf(line), top - 12, line.colour, line.name);
        }
        svg.format("<text x='%d' y='%d' fill='#c00'>x failed</text>%n", LEFT + WIDTH - 60, top - 12);
        IntStream.range(0, seconds.size())
                .filter(second -> seconds.get(second).failed() > 0)
                .forEach(second -> svg.format(
                        "<text x='%.1f' y='%d' fill='#c00' text-anchor='middle'>x</text>%n",
                        x(second + 0.5), top + 14));
    }

    private double x(double second) {
        return LEFT + WIDTH * second / run.end();
    }

    private static double y(double millis, int top) {
        return top + PANEL * (1 - Math.clamp(Math.log10(millis) / DECADES, 0, 1));
    }
}
