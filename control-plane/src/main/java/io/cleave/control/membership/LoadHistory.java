package io.cleave.control.membership;

import io.cleave.control.placement.MeasuredLoad;
import io.cleave.model.load.LoadReport;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/** The last minute of each node's load. It is kept in memory alone, and any thread may call it. */
public final class LoadHistory {
    public static final Duration KEPT = Duration.ofMinutes(1);

    /** Adding up the reports of hundreds of nodes takes milliseconds, and plans ask often. */
    private static final Duration REUSED = Duration.ofSeconds(1);

    private record Heard(LoadReport report, Duration at) {}

    private final RunningClock clock;
    private final Map<String, Deque<Heard>> newestFirst = new HashMap<>();
    private final Map<Duration, MeasuredLoad> sums = new HashMap<>();
    private Duration summedAt = Duration.ZERO;

    LoadHistory(RunningClock clock) {
        this.clock = clock;
    }

    public synchronized void add(LoadReport report) {
        Deque<Heard> heard = newestFirst.computeIfAbsent(report.node(), _ -> new ArrayDeque<>());
        heard.addFirst(new Heard(report, clock.elapsed()));
        if (heard.size() > KEPT.dividedBy(LoadReport.INTERVAL)) {
            heard.removeLast();
        }
    }

    /** The same number of reports of each node that still sends them, so that no node seems busier for its timing. */
    public synchronized MeasuredLoad ofLast(Duration period) {
        Duration now = clock.elapsed();
        if (now.minus(summedAt).compareTo(REUSED) >= 0) {
            sums.clear();
            summedAt = now;
            newestFirst.values().removeIf(heard -> heard.getFirst().at.compareTo(now.minus(KEPT)) < 0);
        }
        Duration oldest = now.minus(period).minus(LoadReport.INTERVAL);
        return sums.computeIfAbsent(
                period,
                _ -> MeasuredLoad.of(
                        period,
                        newestFirst.values().stream()
                                .flatMap(heard -> heard.stream().limit(period.dividedBy(LoadReport.INTERVAL)))
                                .filter(heard -> heard.at.compareTo(oldest) > 0)
                                .map(Heard::report)
                                .toList()));
    }
}
