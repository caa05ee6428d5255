package io.cleave.node.storage.index;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.mapping.Indexing;
import io.cleave.engine.schema.mapping.IndexingCost;
import io.cleave.engine.schema.mapping.ParsedDocument;
import io.cleave.engine.support.memory.Heap;
import io.cleave.node.storage.ledger.Change;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.ReaderManager;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOSupplier;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes changes into Lucene, and remembers each until a reader shows it. Any thread may call it, but two must never
 * write or look up one key at once. Closing it drops whatever was not committed.
 */
public final class ShardIndex implements Closeable {
    private static final double BUFFER_MEGABYTES = 128;
    /** The objects that remember a change, beside its own bytes. */
    private static final int CHANGE_BYTES = 200;
    /** Packing a segment into one file spares fsyncs and round trips, but writes it twice. */
    private static final long LARGEST_PACKED_FLUSH = 4 << 20;

    /** The changes since the last reopen began, and those that a reopen under way is about to show. */
    record Recent(Map<Key, Change> newer, Map<Key, Change> older) {}

    private final Indexing indexing;
    private final IndexingBudget budget;
    private final IndexWriter writer;
    private final ReaderManager readers;
    private final AtomicLong unrefreshedBytes = new AtomicLong();
    private final AtomicLong unrefreshedHeap = new AtomicLong();
    /** The most that can have been buffered since the buffers were last looked at. */
    private final AtomicLong unchecked = new AtomicLong();

    private volatile Recent recent = new Recent(new ConcurrentHashMap<>(), Map.of());

    public ShardIndex(Directory directory, Indexing indexing, IndexingBudget budget, MergeSetup mergeSetup)
            throws IOException {
        this.indexing = indexing;
        this.budget = budget;
        IndexWriterConfig config = new IndexWriterConfig(indexing.analyzer())
                .setOpenMode(IndexWriterConfig.OpenMode.APPEND)
                .setCodec(indexing.codec())
                .setRAMBufferSizeMB(BUFFER_MEGABYTES)
                .setCommitOnClose(false);
        this.writer = new IndexWriter(directory, mergeSetup.configure(config));
        try {
            // Deletes are written out, not only applied, because replicas get them as files.
            this.readers = new ReaderManager(writer, true, true);
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeWhileHandlingException(writer);
            throw failure;
        }
    }

    /** For commits and merges. Documents go through this class. */
    public IndexWriter writer() {
        return writer;
    }

    public Map<String, String> commitData() {
        Map<String, String> data = new HashMap<>();
        writer.getLiveCommitData().forEach(entry -> data.put(entry.getKey(), entry.getValue()));
        return data;
    }

    /** Refuses new writes while their segments would not fit the heap. */
    public void requireRoom() {
        budget.segments().requireRoomForWrites(indexing.fieldCount());
    }

    /** Parses a new document, as {@link Indexing#parse} does. */
    public ParsedDocument parse(BytesRef source) throws IOException {
        long cost = IndexingCost.ofSource(source);
        return cost > Heap.ORDINARY_DOCUMENT
                ? budget.withRoomFor(cost, () -> indexing.parse(source))
                : indexing.parse(source);
    }

    /**
     * Applies a new change, which look-ups see from now on.
     *
     * @param document the parsed source, or null to have a source that was accepted parsed again
     * @throws RuntimeException if Lucene refuses the document, which leaves the index as it was unless the writer has closed
     */
    public void write(Change change, @Nullable ParsedDocument document) throws IOException {
        boolean existed = change.outcome().existed();
        Change applied = document == null ? parseAndApply(change, existed) : apply(change, document, existed);
        // Only now: a reopen that forgets the change must have begun after Lucene had it.
        recent.newer.put(change.key(), applied);
    }

    /** Applies a logged change, whether or not the index already has it. Look-ups see it only after a reopen. */
    public void replay(Change change) throws IOException {
        parseAndApply(change, true);
    }

    private Change parseAndApply(Change change, boolean mayExist) throws IOException {
        BytesRef source = change.source();
        if (source != null && IndexingCost.ofSource(source) > Heap.ORDINARY_DOCUMENT) {
            return alone(
                    Heap.ONE_DOCUMENT,
                    () -> add(change, indexing.parseAccepted(source).block(), mayExist));
        }
        return apply(change, source == null ? ParsedDocument.NOTHING : indexing.parseAccepted(source), mayExist);
    }

    private Change apply(Change change, ParsedDocument document, boolean mayExist) throws IOException {
        if (document.indexingBytes() > Heap.ORDINARY_DOCUMENT) {
            return alone(document.indexingBytes(), () -> add(change, document.block(), mayExist));
        }
        Change applied = add(change, document.block(), mayExist);
        if (unchecked.addAndGet(document.indexingBytes()) > Heap.ORDINARY_DOCUMENT) {
            limitBuffers();
        }
        return applied;
    }

    /** A large document keeps its room until Lucene has flushed whatever is too much. */
    private Change alone(long bytes, IOSupplier<Change> work) throws IOException {
        return budget.withRoomFor(bytes, () -> {
            Change applied = work.get();
            limitBuffers();
            return applied;
        });
    }

    /** Flushes the node's largest buffers while they hold too much. It is due after each batch of changes. */
    public void limitBuffers() throws IOException {
        unchecked.set(0);
        budget.buffers().limit(writer);
    }

    /** Returns the change with a source of its own: the given one is a slice of a request, and would keep all of that. */
    private Change add(Change change, List<List<IndexableField>> block, boolean mayExist) throws IOException {
        BytesRef source = change.source();
        Key key = change.key();
        if (source != null) {
            BytesRef stored = new StoredDocument(key.id(), change.routing(), source).toBytes();
            MetaFields.addTo(block, key, change.stamp(), stored);
            if (mayExist) {
                writer.updateDocuments(key.term(), block);
            } else {
                writer.addDocuments(block);
            }
            source = new BytesRef(stored.bytes, stored.length - source.length, source.length);
        } else if (mayExist) {
            writer.deleteDocuments(key.term());
        }
        unrefreshedBytes.addAndGet(change.weight());
        unrefreshedHeap.addAndGet(change.weight() + CHANGE_BYTES);
        budget.adjust(change.weight() + CHANGE_BYTES);
        return new Change(key, change.routing(), source, change.outcome());
    }

    /** About the size of the changes that no reader has yet. */
    public long unrefreshedBytes() {
        return unrefreshedBytes.get();
    }

    /** Finds the latest state of keys that nobody else writes until it is closed. */
    public KeyLookup lookup() throws IOException {
        // In this order: a change leaves the maps only after a reader has it.
        Recent changes = recent;
        return new KeyLookup(changes, readers.acquire());
    }

    /** A reader of everything applied so far, which the caller must {@code decRef}. */
    public synchronized DirectoryReader reopen() throws IOException {
        long freed = unrefreshedBytes.getAndSet(0);
        long freedHeap = unrefreshedHeap.getAndSet(0);
        writer.getConfig().setUseCompoundFile(freed <= LARGEST_PACKED_FLUSH);
        try {
            recent = new Recent(new ConcurrentHashMap<>(recent.newer.size()), recent.newer);
            readers.maybeRefreshBlocking();
            recent = new Recent(recent.newer, Map.of());
        } finally {
            budget.adjust(-freedHeap);
            budget.buffers().note(writer);
        }
        return readers.acquire();
    }

    @Override
    public void close() throws IOException {
        try {
            IOUtils.close(readers, writer);
        } finally {
            budget.adjust(-unrefreshedHeap.getAndSet(0));
            budget.buffers().forget(writer);
        }
    }
}
