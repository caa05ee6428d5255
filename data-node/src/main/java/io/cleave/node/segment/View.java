package io.cleave.node.segment;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiReader;
import org.apache.lucene.index.OrdinalMap;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.packed.PackedInts;

/** One reader of each of some cores, numbered through. Searches share it until one of the cores refreshes. */
public final class View {
    private final String id = UUID.randomUUID().toString();
    private final List<DirectoryReader> cores;
    private final int[] starts;
    private final List<LeafReaderContext> leaves;
    private final Map<String, OrdinalMap> ordinals = new ConcurrentHashMap<>();

    View(List<DirectoryReader> cores) throws IOException {
        this.cores = List.copyOf(cores);
        // This form takes no references, so it is never closed.
        leaves = new MultiReader(cores.toArray(IndexReader[]::new), true).leaves();
        starts = new int[cores.size() + 1];
        for (int core = 0; core < cores.size(); core++) {
            starts[core + 1] = starts[core] + cores.get(core).maxDoc();
        }
    }

    public String id() {
        return id;
    }

    public List<DirectoryReader> cores() {
        return cores;
    }

    public int maxDoc() {
        return starts[cores.size()];
    }

    int startOf(int core) {
        return starts[core];
    }

    public List<LeafReaderContext> leaves() {
        return leaves;
    }

    public LeafReaderContext leafOf(int doc) {
        return leaves.get(ReaderUtil.subIndex(doc, leaves));
    }

    /** Numbers the distinct terms of a field across the view, in order, so that aggregations work on longs alone. */
    OrdinalMap ordinals(String field) {
        return ordinals.computeIfAbsent(field, _ -> {
            try {
                SortedSetDocValues[] values = new SortedSetDocValues[leaves.size()];
                for (LeafReaderContext leaf : leaves) {
                    values[leaf.ord] = DocValues.getSortedSet(leaf.reader(), field);
                }
                return OrdinalMap.build(null, values, PackedInts.FAST);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }

    /** Takes another reference to each reader. The caller must hold one already. */
    public void retain() {
        cores.forEach(IndexReader::incRef);
    }

    public void release() {
        release(cores);
    }

    public static void release(List<DirectoryReader> readers) {
        try {
            IOUtils.applyToAll(readers, IndexReader::decRef);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
