package io.cleave.tests.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The collections of one run. Their names are new, so closing it deletes nothing that was there before. */
final class Fixture implements AutoCloseable {

    /** Requests that must outlive a reshard use this name, since Elasticsearch reshards into another index. */
    final String alias;

    final String main;

    private final boolean kept;

    private final Endpoint node;
    private final Corpus corpus;
    private final int replicas;
    private final int shards;

    /** With a name, the collections stay for a later run. */
    Fixture(Endpoint node, Corpus corpus, int shards, @Nullable String name) {
        this.shards = shards;
        kept = name != null;
        alias = "bench-" + (kept ? name : UUID.randomUUID().toString().substring(0, 8));
        main = alias + "-main";
        this.node = node;
        this.corpus = corpus;
        replicas = node.json("GET", "/_cluster/health", "")
                                .path("number_of_data_nodes")
                                .asInt()
                        > 1
                ? 1
                : 0;
    }

    boolean isLoaded() {
        return !collections().isEmpty();
    }

    private Collection<String> collections() {
        return node.json("GET", "/%s-*/_settings".formatted(alias), "").propertyNames();
    }

    /** Returns the seconds that {@code ./cleave load} took, until its documents could be searched. */
    double load(List<URI> urls, String user) {
        create(main, Corpus.MAPPING);
        node.call("PUT", "/%s/_alias/%s".formatted(main, alias), "");
        long start = System.nanoTime();
        ProcessBuilder load = new ProcessBuilder(
                Path.of(System.getProperty("cleave.home"), "cleave").toString(),
                "load",
                "--collection",
                main,
                "--id",
                "id",
                "--user",
                user,
                "--url",
                urls.stream().map(URI::toString).collect(Collectors.joining(",")),
                corpus.file().toString());
        load.redirectOutput(ProcessBuilder.Redirect.DISCARD).redirectError(ProcessBuilder.Redirect.INHERIT);
        try {
            if (load.start().onExit().join().exitValue() != 0) {
                throw new Endpoint.Failure("./cleave load failed");
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return (System.nanoTime() - start) / 1e9;
    }

    String name(Extra extra) {
        return alias + "-" + extra.name().toLowerCase(Locale.ROOT);
    }

    /** Loads it, unless an earlier run has kept it. */
    void provide(Extra extra) {
        String name = name(extra);
        if (collections().contains(name)) {
            return;
        }
        try {
            create(name, "{'properties': {%s}}".formatted(extra.properties).replace('\'', '"'));
        } catch (Endpoint.Failure refusal) {
            System.err.printf("cleave: the workloads on %s will fail: %s%n", name, refusal.getMessage());
            return;
        }
        Random random = new Random(1);
        IntStream.range(0, Math.ceilDiv(corpus.size(), extra.ratio))
                .mapToObj(
                        serial -> Searches.fill(extra.item.replace("SERIAL", Integer.toString(serial)), corpus, random))
                .gather(Gatherers.windowFixed(1000))
                .forEach(items -> node.call("POST", "/" + name + "/_bulk", String.join("", items)));
        node.call("POST", "/" + name + "/_refresh", "");
    }

    private void create(String name, String mapping) {
        node.call(
                "PUT",
                "/" + name,
                "{\"settings\": {\"number_of_shards\": %d, \"number_of_replicas\": %d}, \"mappings\": %s}"
                        .formatted(shards, replicas, mapping));
        awaitGreen(name);
    }

    private void awaitGreen(String name) {
        node.call("GET", "/_cluster/health/%s?wait_for_status=green&timeout=9m".formatted(name), "");
    }

    /** Doubles the shards through the Rebalance API. */
    void reshard(Endpoint controlPlane) {
        controlPlane.call(
                "POST",
                "/admin/collections?action=REBALANCE&scaling_strategy=AUTO_SHARD&collection=%s&num_shards=%d"
                        .formatted(main, 2 * shards),
                "");
    }

    /** Doubles them as Elasticsearch does: blocks writes, splits into a new index, and moves the alias. */
    void split() {
        String target = alias + "-split";
        node.call("PUT", "/" + main + "/_block/write", "");
        node.call(
                "POST",
                "/%s/_split/%s".formatted(main, target),
                "{\"settings\": {\"index.number_of_shards\": %d, \"index.number_of_replicas\": %d, \"index.blocks.write\": null}}"
                        .formatted(2 * shards, replicas));
        awaitGreen(target);
        node.call("POST", "/_aliases", """
                {"actions": [{"remove": {"index": "%s", "alias": "%s"}}, {"add": {"index": "%s", "alias": "%s"}}]}""".formatted(main, alias, target, alias));
    }

    @Override
    public void close() {
        if (!kept) {
            collections().forEach(name -> node.call("DELETE", "/" + name, ""));
        }
    }
}
