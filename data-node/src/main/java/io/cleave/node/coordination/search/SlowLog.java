package io.cleave.node.coordination.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Json;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.lucene.util.BytesRef;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs the searches that took longer than one of their collections allows, but never so many as to slow the node more. */
final class SlowLog {

    private static final Logger LOG = LoggerFactory.getLogger("cleave.slowlog");

    private static final int LINES_A_SECOND = 10;
    private static final int BYTES_SHOWN = 2000;

    private final Topologies topologies;
    private final Counter slow;
    private Deadline second = Deadline.now();
    private int lines;

    SlowLog(Topologies topologies, MeterRegistry meters) {
        this.topologies = topologies;
        slow = meters.counter("cleave.search.slow");
    }

    void note(long nanos, SearchRequest request, List<PlacedPart> parts) {
        Topology topology = topologies.current();
        for (PlacedPart placed : parts) {
            DocumentCollection collection =
                    topology.collections().get(placed.part().collectionId());
            if (collection != null && isSlow(nanos, collection)) {
                slow.increment();
                if (mayLog()) {
                    log(nanos, request, collection, parts);
                }
                return;
            }
        }
    }

    private static boolean isSlow(long nanos, DocumentCollection collection) {
        Duration threshold = CollectionSettings.SLOW_SEARCH.in(collection.definition());
        return !threshold.isNegative() && Duration.ofNanos(nanos).compareTo(threshold) >= 0;
    }

    private synchronized boolean mayLog() {
        if (second.hasPassed()) {
            second = Deadline.after(Duration.ofSeconds(1));
            lines = 0;
        }
        return lines++ < LINES_A_SECOND;
    }

    /** As one line of JSON, so that nothing in a query can pass for another line of the log. */
    private static void log(long nanos, SearchRequest request, DocumentCollection collection, List<PlacedPart> parts) {
        BytesRef body = request.body();
        LOG.warn(
                "{}",
                Json.write(json -> json.writeStartObject()
                                .writeNumberProperty("took_millis", TimeUnit.NANOSECONDS.toMillis(nanos))
                                .writeStringProperty("collection", collection.name())
                                .writeNumberProperty(
                                        "shards",
                                        parts.stream()
                                                .mapToInt(placed ->
                                                        placed.part().slots().size())
                                                .sum())
                                .writeStringProperty(
                                        "user", Caller.current().identity().label())
                                .writeStringProperty(
                                        "source",
                                        new String(body.bytes, body.offset, Math.min(body.length, BYTES_SHOWN), UTF_8))
                                .writeEndObject())
                        .utf8ToString());
    }
}
