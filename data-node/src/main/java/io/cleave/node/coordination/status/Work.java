package io.cleave.node.coordination.status;

import static io.cleave.engine.support.json.Json.object;

import io.cleave.engine.support.json.Options;
import io.cleave.model.control.CoreReport;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;

/** How often some cores did each kind of work, and for how long. */
public record Work(Map<Work.Kind, Work.Tally> byKind) {
    public static final Work NONE = new Work(Map.of());

    /** Typed clients refuse a section that lacks these. As in Elasticsearch, -1 stands for a figure that is not known. */
    private static final Map<String, List<String>> UNMEASURED = Map.of(
            "indexing",
                    List.of(
                            "index_current",
                            "index_failed",
                            "index_failed_due_to_version_conflict",
                            "delete_current",
                            "delete_total",
                            "delete_time_in_millis",
                            "noop_update_total",
                            "is_throttled",
                            "throttle_time_in_millis"),
            "get",
                    List.of(
                            "current",
                            "exists_total",
                            "exists_time_in_millis",
                            "missing_total",
                            "missing_time_in_millis"),
            "search",
                    List.of(
                            "query_current",
                            "query_failure",
                            "fetch_failure",
                            "fetch_current",
                            "fetch_total",
                            "fetch_time_in_millis",
                            "scroll_current",
                            "scroll_total",
                            "scroll_time_in_millis",
                            "suggest_current",
                            "suggest_total",
                            "suggest_time_in_millis"),
            "refresh", List.of("external_total", "external_total_time_in_millis", "listeners"),
            "flush", List.of("periodic", "total_time_excluding_waiting_on_lock_in_millis"),
            "translog",
                    List.of(
                            "operations",
                            "earliest_last_modified_age",
                            "uncommitted_operations",
                            "uncommitted_size_in_bytes"));

    /** A primary does all of these, and a replica only searches. Only the refreshes and flushes that a request asks for count. */
    public enum Kind {
        WRITE,
        GET,
        SEARCH,
        REFRESH,
        FLUSH
    }

    public record Tally(long count, long nanos) {
        static final Tally ZERO = new Tally(0, 0);
    }

    public long count(Kind kind) {
        return byKind.getOrDefault(kind, Tally.ZERO).count;
    }

    public long millis(Kind kind) {
        return TimeUnit.NANOSECONDS.toMillis(byKind.getOrDefault(kind, Tally.ZERO).nanos);
    }

    public Work plus(Work other) {
        Map<Kind, Tally> sum = new EnumMap<>(Kind.class);
        sum.putAll(byKind);
        other.byKind.forEach((kind, tally) ->
                sum.merge(kind, tally, (one, two) -> new Tally(one.count + two.count, one.nanos + two.nanos)));
        return new Work(sum);
    }

    /** With the sizes of the same cores, in the form of Elasticsearch's index statistics. */
    public Map<String, Object> shownWith(List<CoreReport.Size> sizes) {
        ToLongFunction<ToLongFunction<CoreReport.Size>> sum =
                measure -> sizes.stream().mapToLong(measure).sum();
        long bytes = sum.applyAsLong(CoreReport.Size::bytes);
        Map<String, Object> shown = object(
                "docs",
                        object(
                                "count",
                                sum.applyAsLong(CoreReport.Size::documents),
                                "deleted",
                                sum.applyAsLong(CoreReport.Size::deletedDocuments),
                                "total_size_in_bytes",
                                bytes),
                "shard_stats", object("total_count", sizes.size()),
                "store", object("size_in_bytes", bytes, "total_data_set_size_in_bytes", bytes, "reserved_in_bytes", 0),
                "indexing", object("index_total", count(Kind.WRITE), "index_time_in_millis", millis(Kind.WRITE)),
                "get", object("total", count(Kind.GET), "time_in_millis", millis(Kind.GET)),
                "search", object("query_total", count(Kind.SEARCH), "query_time_in_millis", millis(Kind.SEARCH)),
                "refresh", object("total", count(Kind.REFRESH), "total_time_in_millis", millis(Kind.REFRESH)),
                "flush", object("total", count(Kind.FLUSH), "total_time_in_millis", millis(Kind.FLUSH)),
                "translog", object("size_in_bytes", sum.applyAsLong(CoreReport.Size::logBytes)));
        UNMEASURED.forEach((section, names) -> {
            Map<String, Object> figures =
                    new LinkedHashMap<>(Options.of(section, shown.get(section)).entries());
            names.forEach(name -> figures.put(name, name.startsWith("is_") ? false : -1));
            shown.put(section, figures);
        });
        return shown;
    }
}
