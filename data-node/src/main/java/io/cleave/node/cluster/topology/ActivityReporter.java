package io.cleave.node.cluster.topology;

import io.cleave.model.control.Activity;
import io.cleave.model.error.CleaveException;
import io.cleave.model.load.LoadReport;
import io.cleave.node.cluster.config.NodeProperties;
import io.cleave.node.cluster.config.Tls;
import io.cleave.node.cluster.load.LoadMeter;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.distribution.HistogramSnapshot;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.springframework.stereotype.Component;

/** Tells the control plane what the node's meters have counted lately, apart from the heartbeat, which it must not delay. */
@Component
final class ActivityReporter implements AutoCloseable {
    private final String node;
    private final ControlClient client;
    private final LoadMeter load;
    private final Timer searches;
    private final Counter documents;
    private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().name("activity").daemon().factory());
    private Totals last;

    private record Totals(long nanos, long documents, HistogramSnapshot searches) {
        long within(int bucket) {
            return (long) searches.histogramCounts()[bucket].count();
        }
    }

    ActivityReporter(NodeProperties properties, Tls tls, MeterRegistry meters, LoadMeter load) {
        this.load = load;
        node = properties.node().name();
        client = new ControlClient(properties, tls);
        searches = meters.timer("cleave.search");
        documents = meters.counter("cleave.write.documents");
        last = totals();
        long interval = Activity.INTERVAL.toMillis();
        var _ = thread.scheduleWithFixedDelay(this::report, interval, interval, TimeUnit.MILLISECONDS);
    }

    private Totals totals() {
        return new Totals(System.nanoTime(), (long) documents.count(), searches.takeSnapshot());
    }

    private void report() {
        Totals before = last;
        Totals now = totals();
        last = now;
        Activity activity = new Activity(
                node,
                (double) (now.nanos - before.nanos) / 1e9,
                now.documents - before.documents,
                now.searches.count() - before.searches.count(),
                IntStream.range(0, Activity.BOUNDS.size())
                        .mapToObj(bucket -> now.within(bucket) - before.within(bucket))
                        .toList());
        LoadReport spent = load.report(node);
        try {
            client.call(Activity.PATH, activity, Boolean.class, Activity.INTERVAL);
            client.call(LoadReport.PATH, spent, Boolean.class, Activity.INTERVAL);
        } catch (CleaveException _) {
            // The heartbeat logs an outage, and a chart can bear a gap.
        }
    }

    @Override
    public void close() {
        thread.shutdown();
    }
}
