package io.cleave.model.control;

import io.cleave.model.load.LoadReport;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a node has done since it last said, for the console's charts. One that is lost is not sent again.
 *
 * @param documents the writes that its primaries took
 * @param searchesWithin of the {@code searches} that it coordinated, how many took at most each of {@link #BOUNDS}
 */
public record Activity(String node, double seconds, long documents, long searches, List<Long> searchesWithin) {
    /** Takes an {@link Activity}, like the calls of {@link ControlProtocol}, and gives true. */
    public static final String PATH = "/internal/activity";

    public static final Duration INTERVAL = LoadReport.INTERVAL;

    /** The buckets of every latency histogram. */
    public static final List<Duration> BOUNDS = Stream.of(
                    500,
                    1000,
                    2500,
                    5000,
                    10_000,
                    25_000,
                    50_000,
                    100_000,
                    250_000,
                    500_000,
                    1_000_000,
                    2_500_000,
                    10_000_000,
                    30_000_000)
            .map(micros -> Duration.ofNanos(micros * 1000L))
            .toList();

    /** The milliseconds within which this share of all their searches ended; NaN if there were none. */
    public static double latency(Collection<Activity> activities, double share) {
        double rank = share
                * (double) activities.stream().mapToLong(Activity::searches).sum();
        if (rank == 0) {
            return Double.NaN;
        }
        double lower = 0;
        double below = 0;
        for (int bucket = 0; bucket < BOUNDS.size(); bucket++) {
            double upper = (double) BOUNDS.get(bucket).toNanos() / 1e6;
            double within = 0;
            for (Activity activity : activities) {
                within += activity.searchesWithin.get(bucket).doubleValue();
            }
            if (within >= rank) {
                return lower + (upper - lower) * (rank - below) / (within - below);
            }
            lower = upper;
            below = within;
        }
        return lower;
    }
}
