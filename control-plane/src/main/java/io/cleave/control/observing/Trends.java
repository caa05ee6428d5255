package io.cleave.control.observing;

import io.cleave.model.control.Activity;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** The last quarter of an hour of the whole cluster's work. It is kept in memory alone. */
@RestController
public final class Trends {
    public static final int SAMPLES = 180;

    /** A node that has missed two reports no longer counts. */
    private static final long FRESH_NANOS =
            Activity.INTERVAL.multipliedBy(5).dividedBy(2).toNanos();

    private final Map<String, Heard> latest = new ConcurrentHashMap<>();
    private final Deque<Sample> samples = new ArrayDeque<>();

    private record Heard(Activity activity, long at) {}

    /** Rates are per second. The disk is the fullest node's. */
    public record Sample(double searches, double documents, double latencyMillis, double diskPercent) {}

    @PostMapping(Activity.PATH)
    boolean hear(@RequestBody Activity activity) {
        boolean readable = activity.seconds() > 0 && activity.searchesWithin().size() == Activity.BOUNDS.size();
        if (readable) {
            latest.put(activity.node(), new Heard(activity, System.nanoTime()));
        }
        return readable;
    }

    synchronized void sample(double diskPercent) {
        latest.values().removeIf(heard -> System.nanoTime() - heard.at > FRESH_NANOS);
        List<Activity> all = latest.values().stream().map(Heard::activity).toList();
        samples.addLast(new Sample(
                all.stream()
                        .mapToDouble(activity -> (double) activity.searches() / activity.seconds())
                        .sum(),
                all.stream()
                        .mapToDouble(activity -> (double) activity.documents() / activity.seconds())
                        .sum(),
                Activity.latency(all, 0.95),
                diskPercent));
        if (samples.size() > SAMPLES) {
            samples.removeFirst();
        }
    }

    /** Oldest first. */
    public synchronized double[] of(ToDoubleFunction<Sample> measure) {
        return samples.stream().mapToDouble(measure).toArray();
    }
}
