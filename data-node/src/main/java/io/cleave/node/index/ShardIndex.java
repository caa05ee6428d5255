package io.cleave.node.index;

import io.cleave.node.format.CleaveCodec;
import io.cleave.node.format.Key;
import io.cleave.node.format.MetaFields;
import io.cleave.node.format.StoredDocument;
import io.cleave.node.ledger.Change;
import io.cleave.node.mapping.Indexing;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.ReaderManager;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/**
 * Writes changes into Lucene, and remembers each until a reader shows it. Any thread may call it, but two must never
 * write or look up one key at once. Closing it drops whatever was not committed.
 */
public final class ShardIndex implements Closeable {
    private static final double BUFFER_MEGABYTES = 128;
    /** Packing a segment into one file spares fsyncs and round trips, but writes it twice. */
    private static final long LARGEST_PACKED_FLUSH = 4 << 20;

    /** The changes since the last reopen began, and those that a reopen under way is about to show. */
    record Recent(Map<Key, Change> newer, Map<Key, Change> older) {}

    private final Indexing indexing;
    private final IndexingBudget budget;
    private final IndexWriter writer;
    private final ReaderManager readers;
    private final AtomicLong unrefreshedBytes = new AtomicLong();
    private volatile Recent recent = new Recent(new ConcurrentHashMap<>(), Map.of());

    public ShardIndex(Directory directory, Indexing indexing, IndexingBudget budget, Merging merging)
            throws IOException {
        this.indexing = indexing;
        this.budget = budget;
        IndexWriterConfig config = new IndexWriterConfig(indexing.analyzer())
                .setOpenMode(IndexWriterConfig.OpenMode.APPEND)
                .setCodec(new CleaveCodec())
                .setRAMBufferSizeMB(BUFFER_MEGABYTES)
                .setCommitOnClose(false);
        this.writer = new IndexWriter(directory, merging.configure(config, budget.settlingRate()));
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

    /**
     * Applies a new change, which look-ups see from now on.
     *
     * @param block the parsed source, or nothing for a delete
     * @throws IllegalArgumentException if Lucene refuses the document, which leaves the index as it was
     */
    public void write(Change change, List<List<IndexableField>> block) throws IOException {
        apply(change, block, change.outcome().existed());
        // Only now: a reopen that forgets the change must have begun after Lucene had it.
        recent.newer.put(change.key(), change);
    }

    /** Applies a logged change, whether or not the index already has it. Look-ups see it only after a reopen. */
    public void replay(Change change) throws IOException {
        BytesRef source = change.source();
        apply(change, source == null ? List.of() : indexing.parseAccepted(source), true);
    }

    private void apply(Change change, List<List<IndexableField>> block, boolean mayExist) throws IOException {
        BytesRef source = change.source();
        Key key = change.key();
        if (source != null) {
            BytesRef term = key.bytes();
            for (List<IndexableField> document : block) {
                document.add(new StringField(MetaFields.KEY, term, Field.Store.NO));
                document.add(new NumericDocValuesField(MetaFields.HASH, key.hash()));
            }
            List<IndexableField> root = block.getLast();
            root.add(new NumericDocValuesField(MetaFields.SEQ_NO, change.stamp().seqNo()));
            root.add(
                    new NumericDocValuesField(MetaFields.VERSION, change.stamp().version()));
            root.add(new NumericDocValuesField(MetaFields.TERM, change.stamp().term()));
            root.add(new StoredField(
                    MetaFields.STORED, new StoredDocument(key.id(), change.routing(), source).toBytes()));
            if (mayExist) {
                writer.updateDocuments(key.term(), block);
            } else {
                writer.addDocuments(block);
            }
        } else if (mayExist) {
            writer.deleteDocuments(key.term());
        }
        unrefreshedBytes.addAndGet(change.weight());
        budget.adjust(change.weight());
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
        writer.getConfig().setUseCompoundFile(freed <= LARGEST_PACKED_FLUSH);
        try {
            recent = new Recent(new ConcurrentHashMap<>(recent.newer.size()), recent.newer);
            readers.maybeRefreshBlocking();
            recent = new Recent(recent.newer, Map.of());
        } finally {
            budget.adjust(-freed);
        }
        return readers.acquire();
    }

    @Override
    public void close() throws IOException {
        try {
            IOUtils.close(readers, writer);
        } finally {
            budget.adjust(-unrefreshedBytes.getAndSet(0));
        }
    }
}
