package io.cleave.node.rest.search;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.junit.jupiter.api.Test;

/** Just after a split, each core has a number for every document of its source, and a node's cores add up to more than an int holds. */
class ManyDocumentNumbersTest {
    private static final int SHARDS = 128;
    private static final int DOCUMENTS = 1 << 25;

    private final SearchCluster cluster = SearchCluster.SHARED;

    @Test
    void aNodeSearchesThemInSeveralViews() throws IOException {
        cluster.create("numerous", SHARDS, "{}", List.of());
        try (DirectoryReader source = emptyDocuments(DOCUMENTS)) {
            Runnable restore = cluster.share("numerous", source);
            String pit = cluster.call("POST /numerous/_pit?keep_alive=1m", "")
                    .path("id")
                    .asString();

            assertThat(cluster.call("GET /numerous/_count", "").path("count").asLong())
                    .isEqualTo((long) SHARDS * DOCUMENTS);
            assertThat(cluster.call(
                                    "POST /_search",
                                    "{size: 0, track_total_hits: true, pit: {id: '%s'}}".formatted(pit))
                            .at("/hits/total/value")
                            .asLong())
                    .isEqualTo((long) SHARDS * DOCUMENTS);
            cluster.call("DELETE /_pit", "{id: '%s'}".formatted(pit));
            restore.run();
        }
    }

    private static DirectoryReader emptyDocuments(int count) throws IOException {
        try (IndexWriter seed = new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig());
                IndexWriter all = new IndexWriter(
                        new ByteBuffersDirectory(), new IndexWriterConfig().setMergePolicy(NoMergePolicy.INSTANCE))) {
            seed.addDocuments(Collections.nCopies(count / 128, List.of()));
            seed.close();
            for (int copy = 0; copy < 128; copy++) {
                all.addIndexes(seed.getDirectory());
            }
            all.commit();
            return DirectoryReader.open(all.getDirectory());
        }
    }
}
