package io.cleave.engine.search.segment;

import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.MultiReader;
import org.apache.lucene.index.OrdinalMap;
import org.apache.lucene.index.ReaderUtil;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.util.IOUtils;
import org.apache.lucene.util.packed.PackedInts;
import org.jspecify.annotations.Nullable;

/** One reader of each of some cores, numbered through. Searches share it until one of the cores refreshes. */
public final class View {
    private final String id = UUID.randomUUID().toString();
    private final List<DirectoryReader> cores;
    private final List<IndexReader> searched;
    private final int[] starts;
    private final List<LeafReaderContext> leaves;
    /** They can be built again, so the collector may take them when the heap is short. */
    private final Map<String, SoftReference<OrdinalMap>> ordinals = new ConcurrentHashMap<>();

    View(List<DirectoryReader> cores) throws IOException {
        this.cores = List.copyOf(cores);
        searched = SharedSegments.readOnce(cores);
        // This form takes no references, so it is never closed.
        leaves = new MultiReader(searched.toArray(IndexReader[]::new), true).leaves();
        starts = new int[cores.size() + 1];
        for (int core = 0; core < cores.size(); core++) {
            starts[core + 1] = starts[core] + searched.get(core).maxDoc();
        }
    }

    public String id() {
        return id;
    }

    public List<DirectoryReader> cores() {
        return cores;
    }

    /** What is searched of each core. A segment that several share counts for the first of them. */
    public List<IndexReader> searched() {
        return searched;
    }

    public int maxDoc() {
        return starts[cores.size()];
    }

    /** The number of a core's first document, or for the position after the last core, of all documents. */
    public int startOf(int core) {
        return starts[core];
    }

    public List<LeafReaderContext> leaves() {
        return leaves;
    }

    public LeafReaderContext leafOf(int doc) {
        return leaves.get(ReaderUtil.subIndex(doc, leaves));
    }

    /** Numbers the distinct terms of a field across the view, in order, so that aggregations work on longs alone. Those of computed values are not kept. */
    OrdinalMap ordinals(String field, @Nullable UnaryOperator<LeafReader> computed) throws IOException {
        if (computed != null) {
            return buildOrdinals(field, computed);
        }
        OrdinalMap known = knownOrdinals(field);
        if (known == null) {
            synchronized (ordinals) {
                known = knownOrdinals(field);
                if (known == null) {
                    known = MemoryAccount.temporarily(() -> buildOrdinals(field, segment -> segment));
                    ordinals.put(field, new SoftReference<>(known));
                }
            }
        }
        return known;
    }

    private @Nullable OrdinalMap knownOrdinals(String field) {
        SoftReference<OrdinalMap> known = ordinals.get(field);
        return known == null ? null : known.get();
    }

    private OrdinalMap buildOrdinals(String field, UnaryOperator<LeafReader> segments) throws IOException {
        SortedSetDocValues[] values = new SortedSetDocValues[leaves.size()];
        for (LeafReaderContext leaf : leaves) {
            values[leaf.ord] = DocValues.getSortedSet(segments.apply(leaf.reader()), field);
            MemoryAccount.current().charge(values[leaf.ord].getValueCount() * Integer.BYTES);
        }
        return OrdinalMap.build(null, values, PackedInts.FAST);
    }

    /** Cuts cores into runs that each fit one view, whose document numbers are ints, and returns where each run ends. */
    public static List<Integer> runsOf(List<DirectoryReader> cores) {
        List<Integer> ends = new ArrayList<>(1);
        long documents = 0;
        for (int core = 0; core < cores.size(); core++) {
            documents += cores.get(core).maxDoc();
            if (core == cores.size() - 1 || documents + cores.get(core + 1).maxDoc() > IndexWriter.MAX_DOCS) {
                ends.add(core + 1);
                documents = 0;
            }
        }
        return ends;
    }

    /** About the heap that stays in use while the view is held after its cores have moved on. */
    public long pinnedBytes() {
        long bytes = 0;
        for (LeafReaderContext leaf : leaves) {
            bytes += 256 + (leaf.reader().hasDeletions() ? leaf.reader().maxDoc() / Byte.SIZE : 0);
        }
        return bytes;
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
