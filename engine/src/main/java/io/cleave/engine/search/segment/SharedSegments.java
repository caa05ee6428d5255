package io.cleave.engine.search.segment;

import io.cleave.engine.schema.mapping.Joining;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FilterCodecReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiReader;
import org.apache.lucene.index.SegmentReader;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.FixedBitSet;
import org.jspecify.annotations.Nullable;

/**
 * After a split, sibling cores hold the same segments, each with the other's documents deleted. Here the first of them shows the
 * documents of all, and the others go without, so that a search reads the postings once and as quickly as before the split.
 */
final class SharedSegments {
    private SharedSegments() {}

    /** A reader for each core, which is the core's own if it shares nothing. They take no references, and are never closed. */
    static List<IndexReader> readOnce(List<DirectoryReader> cores) throws IOException {
        Map<BytesRef, List<SegmentReader>> holders = new HashMap<>();
        for (DirectoryReader core : cores) {
            for (LeafReaderContext leaf : core.leaves()) {
                if (leaf.reader() instanceof SegmentReader segment && segment.hasDeletions()) {
                    holders.computeIfAbsent(idOf(segment), _ -> new ArrayList<>())
                            .add(segment);
                }
            }
        }
        Map<LeafReader, List<SegmentReader>> twins = new HashMap<>();
        holders.values().stream()
                .filter(all -> all.size() > 1)
                .forEach(all -> all.forEach(each -> twins.put(each, all)));
        // A join looks for relatives within one reader, so each must keep all of its own documents.
        if (twins.isEmpty() || cores.stream().anyMatch(Joining::mayHaveChildren)) {
            return List.copyOf(cores);
        }
        List<IndexReader> readers = new ArrayList<>(cores.size());
        for (DirectoryReader core : cores) {
            List<LeafReader> own =
                    core.leaves().stream().map(LeafReaderContext::reader).toList();
            readers.add(own.stream().anyMatch(twins::containsKey) ? new MultiReader(joined(own, twins), true) : core);
        }
        return readers;
    }

    private static BytesRef idOf(SegmentReader segment) {
        return new BytesRef(segment.getSegmentInfo().info.getId());
    }

    private static IndexReader[] joined(List<LeafReader> own, Map<LeafReader, List<SegmentReader>> twins) {
        List<LeafReader> shown = new ArrayList<>();
        for (LeafReader segment : own) {
            List<SegmentReader> all = twins.get(segment);
            if (all == null) {
                shown.add(segment);
            } else if (all.getFirst().equals(segment)) {
                shown.add(new Joined(all));
            }
        }
        return shown.toArray(IndexReader[]::new);
    }

    /** One segment, with the documents that any of its holders has. */
    private static final class Joined extends FilterCodecReader {
        private final @Nullable Bits live;
        private final int liveCount;

        Joined(List<SegmentReader> holders) {
            super(holders.getFirst());
            FixedBitSet any = new FixedBitSet(maxDoc());
            FixedBitSet own = new FixedBitSet(maxDoc());
            for (SegmentReader holder : holders) {
                own.set(0, own.length());
                holder.getLiveDocs().applyMask(own, 0);
                any.or(own);
            }
            liveCount = any.cardinality();
            live = liveCount == maxDoc() ? null : any.asReadOnlyBits();
        }

        @Override
        public @Nullable Bits getLiveDocs() {
            return live;
        }

        @Override
        public int numDocs() {
            return liveCount;
        }

        @Override
        public CacheHelper getCoreCacheHelper() {
            return in.getCoreCacheHelper();
        }

        @Override
        public @Nullable CacheHelper getReaderCacheHelper() {
            return null;
        }
    }
}
