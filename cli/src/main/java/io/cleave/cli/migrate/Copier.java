package io.cleave.cli.migrate;

import io.cleave.cli.bulk.BulkSender;
import io.cleave.cli.client.Client;
import io.cleave.cli.client.Reply;
import io.cleave.cli.terminal.Console;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Copies one index or data stream at a time. Ids are kept, so copying a slice again doubles nothing. */
record Copier(Client source, Client cleave, Journal journal, Pace pace, Problems problems, Console console) {
    private static final int MAX_SLICES = 1024;
    private static final String KEEP_ALIVE = "15m";

    /** So many slices are read at once, each in pages of so many documents. */
    record Pace(int readers, int pageSize, long sliceSize) {}

    /** The documents on each side at the end. */
    record Counts(long source, long copy) {}

    /** Empty if it was left out. */
    Optional<Counts> copy(SourceIndex index) {
        if (cleave.get(index.path() + "/_count").status() == 404 && !create(index)) {
            return Optional.empty();
        }
        String key = key(index);
        Optional<Journal.Entry> known = journal.find(key);
        if (known.isEmpty() && count(cleave, index) > 0) {
            problems.add(
                    index.name(),
                    "it has documents in Cleave that this import did not write; delete it, or leave it out");
            return Optional.empty();
        }
        long total = count(source, index);
        Journal.Entry entry = known.orElseGet(
                () -> journal.begin(key, Math.clamp(Math.ceilDiv(total, pace.sliceSize), 1, MAX_SLICES)));
        if (!entry.finished()) {
            if (index.isStream()) {
                cleave.send(
                                "PUT",
                                index.path() + "/_settings",
                                Map.of("default_pipeline", "_none", "final_pipeline", "_none"))
                        .ok();
            }
            if (copySlices(index, key, entry, total) && complete(index)) {
                journal.finish(key);
            }
        }
        return Optional.of(new Counts(count(source, index), count(cleave, index)));
    }

    private boolean create(SourceIndex index) {
        if (!index.isStream()) {
            return problems.accept(index.name(), cleave.send("PUT", index.path(), index.creation()));
        }
        if (!problems.accept(index.name(), streamCall("PUT", index))) {
            return false;
        }
        JsonNode mapping = index.mapping().deepCopy();
        // The built-in templates map these three as keywords, where Elasticsearch's own have constants.
        if (mapping.path("properties") instanceof ObjectNode fields
                && cleave.get(index.path() + "/_mapping").ok().findValue("data_stream") != null) {
            fields.remove("data_stream");
        }
        boolean mapped = problems.accept(index.name(), cleave.send("PUT", index.path() + "/_mapping", mapping));
        if (!mapped) {
            // The next run would take it for one that was made by hand.
            streamCall("DELETE", index).ok();
        }
        return mapped;
    }

    private Reply streamCall(String method, SourceIndex index) {
        return cleave.send(method, "/_data_stream" + index.path(), "application/json", new byte[0]);
    }

    /** A stream goes by its oldest collection, since it may roll over meanwhile. */
    private String key(SourceIndex index) {
        String id = cleave.get(index.path() + "/_settings/index.uuid")
                .ok()
                .findValue("uuid")
                .asString();
        return "%s %s %s".formatted(source.get("/").ok().path("cluster_uuid").asString(""), index.name(), id);
    }

    /** A user who may only read cannot refresh, and then counts what is searchable already. */
    private static long count(Client cluster, SourceIndex index) {
        var _ = cluster.send("POST", index.path() + "/_refresh", "application/json", new byte[0]);
        return cluster.get(index.path() + "/_count").ok().required("count").asLong();
    }

    /** Whether every document was taken. */
    private boolean copySlices(SourceIndex index, String key, Journal.Entry entry, long total) {
        long before = problems.count();
        AtomicLong read = new AtomicLong(total * entry.copied().size() / entry.slices());
        try {
            IntStream.range(0, entry.slices())
                    .boxed()
                    .filter(slice -> !entry.copied().contains(slice))
                    .gather(Gatherers.mapConcurrent(pace.readers, slice -> {
                        if (copySlice(
                                index,
                                slice,
                                entry.slices(),
                                page -> console.progress(
                                        (double) read.addAndGet(page) / Math.max(1, total), index::name))) {
                            journal.copied(key, slice);
                        }
                        return slice;
                    }))
                    .forEach(_ -> {});
        } finally {
            console.clear();
        }
        return problems.count() == before;
    }

    private boolean copySlice(SourceIndex index, int slice, int slices, IntConsumer progress) {
        Map<String, Object> search = new HashMap<>(Map.of("size", pace.pageSize, "sort", List.of("_doc")));
        if (slices > 1) {
            search.put("slice", Map.of("id", slice, "max", slices));
        }
        ScrollPage page = ScrollPage.first(
                body -> source.send(
                        "POST",
                        index.path() + "/_search?allow_partial_search_results=false&scroll=" + KEEP_ALIVE,
                        body),
                search,
                index.name());
        long sent = 0;
        try (BulkSender sender = new BulkSender(
                lines -> cleave.send("POST", index.path() + "/_bulk?pipeline=_none", "application/x-ndjson", lines),
                index.isStream() ? BulkSender.Verb.CREATE : BulkSender.Verb.INDEX,
                2,
                (place, reason) -> problems.add(place, "rejected: " + reason))) {
            while (!page.documents().isEmpty()) {
                page.documents().forEach(sender::add);
                sent += page.documents().size();
                progress.accept(page.documents().size());
                page = ScrollPage.read(
                        source.send(
                                "POST", "/_search/scroll", Map.of("scroll", KEEP_ALIVE, "scroll_id", page.scrollId())),
                        index.name());
            }
            sender.finish();
            return sender.loaded() == sent;
        } finally {
            var _ = source.send("DELETE", "/_search/scroll", Map.of("scroll_id", List.of(page.scrollId())));
        }
    }

    /** Aliases come only now, so that no application finds half of the documents under one. */
    private boolean complete(SourceIndex index) {
        boolean whole = true;
        for (Map.Entry<String, JsonNode> alias : index.aliases().properties()) {
            whole &= problems.accept(
                    "alias " + alias.getKey(),
                    cleave.send("PUT", index.path() + "/_alias/" + Client.encode(alias.getKey()), alias.getValue()));
        }
        ObjectNode settings = index.laterSettings();
        if (index.isStream()) {
            SourceIndex.PIPELINES.stream().filter(name -> !settings.has(name)).forEach(settings::putNull);
        }
        return whole
                && (settings.isEmpty()
                        || problems.accept(index.name(), cleave.send("PUT", index.path() + "/_settings", settings)));
    }
}
