package io.cleave.node.coordination.status;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.node.storage.index.OpenSegments;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.SegmentReader;

/**
 * One segment of a core's searchable state.
 *
 * @param memoryBytes about the heap that it takes while it is open
 * @param committed whether it is part of the core's last commit. The log holds what is not.
 */
public record Segment(
        String name,
        int documents,
        int deleted,
        long bytes,
        long memoryBytes,
        boolean committed,
        String version,
        boolean compound) {
    private static final int OWN_BYTES = 600;

    static List<Segment> in(DirectoryReader core) throws IOException {
        MemoryAccount.current().charge((long) OWN_BYTES * core.leaves().size());
        Set<String> committed = new HashSet<>();
        if (DirectoryReader.indexExists(core.directory())) {
            SegmentInfos.readLatestCommit(core.directory()).forEach(segment -> committed.add(segment.info.name));
        }
        List<Segment> segments = new ArrayList<>();
        for (LeafReaderContext leaf : core.leaves()) {
            LeafReader reader = leaf.reader();
            SegmentCommitInfo segment = ((SegmentReader) FilterLeafReader.unwrap(reader)).getSegmentInfo();
            segments.add(new Segment(
                    segment.info.name,
                    reader.numDocs(),
                    reader.numDeletedDocs(),
                    segment.sizeInBytes(),
                    OpenSegments.bytesOf(reader),
                    committed.contains(segment.info.name),
                    segment.info.getVersion().toString(),
                    segment.info.getUseCompoundFile()));
        }
        return segments;
    }

    public long generation() {
        return Long.parseLong(name.substring(1), Character.MAX_RADIX);
    }
}
