package io.cleave.engine.search.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.engine.support.concurrent.Deadline;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SimpleCollector;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.junit.jupiter.api.Test;

class SearcherTest {
    @Test
    void aSearchStopsWithinASegment() throws IOException {
        int documents = 100_000;
        try (IndexWriter writer = new IndexWriter(new ByteBuffersDirectory(), new IndexWriterConfig())) {
            writer.addDocuments(Collections.nCopies(documents, List.<IndexableField>of()));
            try (DirectoryReader reader = DirectoryReader.open(writer)) {
                AtomicInteger seen = new AtomicInteger();
                TimeLimit timeLimit = new TimeLimit(Deadline.NEVER, () -> {
                    if (seen.get() > 0) {
                        throw new IllegalStateException("cancelled");
                    }
                });
                Searcher.Prepared all = new Searcher(
                                new View(List.of(reader)), new int[1], new TermFacts(List.of(reader), null), timeLimit)
                        .prepare(MatchAllDocsQuery.INSTANCE, ScoreMode.COMPLETE_NO_SCORES);
                assertThatThrownBy(() -> all.collect(new SimpleCollector() {
                            @Override
                            public void collect(int doc) {
                                seen.incrementAndGet();
                            }

                            @Override
                            public ScoreMode scoreMode() {
                                return ScoreMode.COMPLETE_NO_SCORES;
                            }
                        }))
                        .hasMessage("cancelled");
                assertThat(reader.leaves()).hasSize(1);
                assertThat(seen.get()).isLessThan(documents / 2);
            }
        }
    }
}
