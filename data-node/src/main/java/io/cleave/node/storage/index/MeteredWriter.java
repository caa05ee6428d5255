package io.cleave.node.storage.index;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.mapping.Indexing;
import io.cleave.engine.schema.mapping.IndexingCost;
import io.cleave.engine.schema.mapping.ParsedDocument;
import io.cleave.engine.support.memory.Heap;
import io.cleave.node.storage.ledger.Change;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOSupplier;

/** Puts changes into a Lucene writer, within the memory that the node has for large documents and for buffers. */
final class MeteredWriter {
    private static final double BUFFER_MEGABYTES = 128;

    private final Indexing indexing;
    private final IndexingBudget budget;
    private final IndexingBuffers buffers;
    private final IndexWriter writer;

    /** The most that can have been buffered since the buffers were last looked at. */
    private final AtomicLong unchecked = new AtomicLong();

    MeteredWriter(
            Directory directory,
            Indexing indexing,
            IndexingBudget budget,
            IndexingBuffers buffers,
            UnaryOperator<IndexWriterConfig> setup)
            throws IOException {
        this.indexing = indexing;
        this.budget = budget;
        this.buffers = buffers;
        this.writer =
                new IndexWriter(directory, setup.apply(indexing.writerConfig().setRAMBufferSizeMB(BUFFER_MEGABYTES)));
    }

    IndexWriter writer() {
        return writer;
    }

    /** As {@link #write}, for a change whose source the mapping has accepted before. */
    Change parseAndWrite(Change change, boolean mayExist) throws IOException {
        BytesRef source = change.source();
        if (source != null && IndexingCost.ofSource(source) > Heap.ORDINARY_DOCUMENT) {
            return alone(Heap.ONE_DOCUMENT, () -> add(change, indexing.parseAccepted(source), mayExist));
        }
        return write(change, source == null ? ParsedDocument.NOTHING : indexing.parseAccepted(source), mayExist);
    }

    /** Returns the change with a source of its own: the given one is a slice of a request, and would keep all of that. */
    Change write(Change change, ParsedDocument document, boolean mayExist) throws IOException {
        if (document.indexingBytes() > Heap.ORDINARY_DOCUMENT) {
            return alone(document.indexingBytes(), () -> add(change, document, mayExist));
        }
        Change applied = add(change, document, mayExist);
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

    void limitBuffers() throws IOException {
        unchecked.set(0);
        buffers.limit(writer);
    }

    private Change add(Change change, ParsedDocument document, boolean mayExist) throws IOException {
        BytesRef source = change.source();
        Key key = change.key();
        if (source != null) {
            StoredDocument.Encoded stored = new StoredDocument(key.id(), change.routing(), source).encode();
            List<List<IndexableField>> block = document.complete(key, change.stamp(), stored);
            if (mayExist) {
                writer.updateDocuments(key.term(), block);
            } else {
                writer.addDocuments(block);
            }
            source = stored.document().source();
        } else if (mayExist) {
            writer.deleteDocuments(key.term());
        }
        return new Change(key, change.routing(), source, change.outcome());
    }
}
