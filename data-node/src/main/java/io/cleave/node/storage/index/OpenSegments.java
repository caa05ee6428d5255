package io.cleave.node.storage.index;

import io.cleave.engine.support.memory.Heap;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;

/**
 * The heap that a node's open segments take. Each keeps several objects for each of its fields, so many collections of
 * many fields can fill a heap with very few documents.
 */
public final class OpenSegments {
    private static final int SEGMENT_BYTES = 6 << 10;
    private static final int FIELD_BYTES = 750;
    /** Collections with no more fields than this take writes whatever the others hold. */
    private static final int FEW_FIELDS = 100;

    private final AtomicLong bytes;
    private final Set<IndexReader.CacheKey> counted = ConcurrentHashMap.newKeySet();

    OpenSegments(AtomicLong bytes) {
        this.bytes = bytes;
    }

    /** Counts the reader's segments until they close. */
    public void count(DirectoryReader reader) {
        for (LeafReaderContext leaf : reader.leaves()) {
            IndexReader.CacheHelper life = leaf.reader().getCoreCacheHelper();
            if (counted.add(life.getKey())) {
                long size = bytesOf(leaf.reader());
                bytes.addAndGet(size);
                life.addClosedListener(key -> {
                    counted.remove(key);
                    bytes.addAndGet(-size);
                });
            }
        }
    }

    public static long bytesOf(LeafReader segment) {
        return SEGMENT_BYTES + (long) FIELD_BYTES * segment.getFieldInfos().size();
    }

    boolean areCrowded() {
        return bytes.get() > Heap.SEGMENTS_WHEN_CROWDED;
    }

    public void requireRoomForWrites(int fields) {
        if (fields > FEW_FIELDS) {
            requireRoom();
        }
    }

    public void requireRoom() {
        if (bytes.get() > Heap.SEGMENTS) {
            throw new CleaveException(
                    ErrorCode.ES_REJECTED_EXECUTION,
                    "the fields of the open segments on a node take more than %d bytes, a sixth of its heap; wait for merges, close scrolls, delete collections, or add nodes or heap"
                            .formatted(Heap.SEGMENTS));
        }
    }
}
