package io.cleave.node.storage.index;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.WriterSetup;
import io.cleave.engine.support.memory.Heap;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.junit.jupiter.api.Test;

class SettlingPolicyTest {
    @Test
    void theSegmentsOfALoadBecomeOneUpToTheLargestGroup() {
        assertThat(SettlingPolicy.compactable(new long[] {1, 9, 10, 10, 11}, 100))
                .isEqualTo(5);
        assertThat(SettlingPolicy.compactable(new long[] {1, 9, 10, 10, 11}, 35))
                .isEqualTo(4);
    }

    @Test
    void smallWritesLeaveALargeSegmentAlone() {
        assertThat(SettlingPolicy.compactable(new long[] {1, 1, 900}, 1000)).isZero();
        assertThat(SettlingPolicy.compactable(new long[] {1, 1, 1, 900}, 1000)).isEqualTo(3);
    }

    @Property(seed = "5")
    void aPauseAfterEveryWriteCostsOneRewriteForEachDoubling(
            @ForAll @Size(min = 1, max = 300) List<@LongRange(min = 1, max = 1000) Long> writes) {
        List<Long> segments = new ArrayList<>();
        long rewritten = 0;
        for (long size : writes) {
            segments.add(size);
            Collections.sort(segments);
            List<Long> group = segments.subList(
                    0,
                    SettlingPolicy.compactable(
                            segments.stream().mapToLong(each -> each).toArray(), Long.MAX_VALUE));
            long merged = group.stream().mapToLong(each -> each).sum();
            if (merged > 0) {
                group.clear();
                segments.add(merged);
            }
            rewritten += merged;
        }
        double total = writes.stream().mapToDouble(each -> each).sum();

        assertThat((double) rewritten)
                .isLessThanOrEqualTo(writes.stream()
                        .mapToDouble(size -> size * Math.log(total / size) / Math.log(2))
                        .sum());
    }

    @Test
    void aMergeJoinsNoMoreDocumentsThanTheHeapHasRoomToLink() throws IOException {
        Directory directory = new ByteBuffersDirectory();
        try (IndexWriter writer = new IndexWriter(
                directory, new IndexWriterConfig().setMaxBufferedDocs(10).setMergePolicy(NoMergePolicy.INSTANCE))) {
            for (int i = 0; i < 50; i++) {
                writer.addDocument(List.of());
            }
        }
        List<SegmentCommitInfo> segments =
                SegmentInfos.readLatestCommit(directory).asList();

        assertThat(SettlingPolicy.within(39, segments)).isEqualTo(segments.subList(0, 3));
        assertThat(SettlingPolicy.within(5, segments)).hasSize(1);
        assertThat(SettlingPolicy.within(Long.MAX_VALUE, segments)).hasSize(5);
        assertThat(WriterSetup.mostMerged(withField(Map.of("type", "dense_vector", "dims", 4))))
                .isEqualTo(Heap.MERGED_GRAPH / 384);
        assertThat(WriterSetup.mostMerged(withField(Map.of("type", "text")))).isEqualTo(Long.MAX_VALUE);
    }

    private static Mapping withField(Map<String, Object> field) {
        return Mapping.of(Map.of(), Map.of("properties", Map.of("f", field)));
    }
}
