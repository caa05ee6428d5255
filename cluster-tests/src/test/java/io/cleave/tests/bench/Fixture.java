package io.cleave.tests.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The collections of one run. Their names are new, so closing it deletes nothing that was there before. */
final class Fixture implements AutoCloseable {

    private static final int DOCUMENTS_FOR_EACH_NESTED = 20;
    private static final int DOCUMENTS_FOR_EACH_VECTOR = 2;
    private static final String VECTOR_MAPPING = """
        {"properties": {"text": {"type": "text"}, "rank": {"type": "integer"},
                        "embedding": {"type": "dense_vector", "dims": %d}}}""".formatted(Embeddings.DIMENSIONS);
    private static final String SIDE_MAPPING = """
            {"properties": {"title": {"type": "text"}, "start": {"type": "completion"}, "place": {"type": "geo_point"},
                            "senses": {"type": "nested",
                            "properties": {"text": {"type": "text"}, "rank": {"type": "integer"}}}}}""";

    /** Requests that must outlive a reshard use this name, since Elasticsearch reshards into another index. */
    final String alias;

    final String main;
    final String side;
    final String vectors;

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
        side = alias + "-side";
        vectors = alias + "-vectors";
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
        double seconds = (System.nanoTime() - start) / 1e9;
        loadNested();
        loadVectors();
        return seconds;
    }

    private void loadNested() {
        create(side, SIDE_MAPPING);

        String sense = "{'text': 'WORD WORD WORD WORD', 'rank': NUMBER}";
        String document =
                "{'index': {}}\n{'title': 'WORD', 'start': 'PHRASE', 'place': PLACE, 'senses': [%s, %s, %s]}\n"
                        .formatted(sense, sense, sense);
        fill(side, document, DOCUMENTS_FOR_EACH_NESTED);
    }

    private void loadVectors() {
        try {
            create(vectors, VECTOR_MAPPING);
        } catch (Endpoint.Failure refusal) {
            System.err.println("The vector workloads will fail: " + refusal.getMessage());
            return;
        }
        fill(vectors, Workloads.EMBEDDED_DOCUMENT, DOCUMENTS_FOR_EACH_VECTOR);
    }

    /** Adds one document for so many of the corpus. */
    private void fill(String name, String document, int ratio) {
        Random random = new Random(1);
        for (int left = Math.ceilDiv(corpus.size(), ratio); left > 0; left -= 1000) {
            node.call(
                    "POST",
                    "/" + name + "/_bulk",
                    Searches.fill(document.repeat(Math.min(left, 1000)), corpus, random));
        }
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
