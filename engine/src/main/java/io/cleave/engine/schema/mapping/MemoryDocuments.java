package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.document.InvertableType;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.IndexableFieldType;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.NoMergeScheduler;
import org.apache.lucene.index.memory.MemoryIndex;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;

/** Some documents indexed in memory, so that queries can be tried on them. A document's <em>slot</em> is its position. */
public final class MemoryDocuments {
    private final IndexSearcher searcher;

    /** The number of each slot's root document. */
    private final int[] roots;

    /** A lenient one skips what the mapping would refuse. It charges the current account. */
    public MemoryDocuments(Mapping mapping, List<StoredDocument> documents, boolean lenient) throws IOException {
        roots = new int[documents.size()];
        List<List<List<IndexableField>>> blocks = new ArrayList<>();
        int count = 0;
        for (int slot = 0; slot < roots.length; slot++) {
            StoredDocument stored = documents.get(slot);
            ParsedDocument parsed =
                    DocumentParser.parse(mapping, stored.source(), lenient).document();
            MemoryAccount.current().charge(parsed.heldBytes() + parsed.indexingBytes());
            blocks.add(parsed.complete(Key.of(stored.id(), stored.routing()), new Stamp(1, slot, 1), stored.encode()));
            count += parsed.block().size();
            roots[slot] = count - 1;
        }
        // It holds nothing but memory, so it is left to the collector.
        searcher = count == 1 && blocks.getFirst().getFirst().stream().allMatch(MemoryDocuments::fitsWithoutSegment)
                ? withoutSegment(mapping, blocks.getFirst().getFirst())
                : inSegment(mapping, blocks);
        searcher.setQueryCache(null);
        searcher.setSimilarity(mapping.similarity());
    }

    /** Lucene's index of one document keeps every position, no frequencies of a field's own, and no graph. */
    private static boolean fitsWithoutSegment(IndexableField field) {
        IndexableFieldType type = field.fieldType();
        return type.vectorDimension() == 0
                && switch (type.indexOptions()) {
                    case NONE, DOCS_AND_FREQS_AND_POSITIONS, DOCS_AND_FREQS_AND_POSITIONS_AND_OFFSETS -> true;
                    default -> field.invertableType() == InvertableType.BINARY;
                };
    }

    /** Many times quicker than writing a segment. */
    private static IndexSearcher withoutSegment(Mapping mapping, List<IndexableField> document) {
        MemoryIndex index = new MemoryIndex(false, true);
        index.setSimilarity(mapping.similarity());
        try (Analyzer analyzer = WriterSetup.analyzer(() -> mapping)) {
            document.forEach(field -> index.addField(field, analyzer));
        }
        index.freeze();
        return index.createSearcher();
    }

    private static IndexSearcher inSegment(Mapping mapping, List<List<List<IndexableField>>> blocks)
            throws IOException {
        Directory directory = new ByteBuffersDirectory();
        IndexWriterConfig config = new IndexWriterConfig(WriterSetup.analyzer(() -> mapping))
                .setCodec(WriterSetup.codec(() -> mapping))
                .setMergePolicy(NoMergePolicy.INSTANCE)
                .setMergeScheduler(NoMergeScheduler.INSTANCE)
                .setUseCompoundFile(false);
        try (IndexWriter writer = new IndexWriter(directory, config)) {
            for (List<List<IndexableField>> block : blocks) {
                writer.addDocuments(block);
            }
        }
        return new IndexSearcher(DirectoryReader.open(directory));
    }

    public IndexSearcher searcher() {
        return searcher;
    }

    /** The score of each slot that a query of root documents matches. */
    public SortedMap<Integer, Float> scores(Query query) throws IOException {
        SortedMap<Integer, Float> bySlot = new TreeMap<>();
        for (ScoreDoc match : searcher.search(query, Math.max(1, roots.length)).scoreDocs) {
            bySlot.put(Arrays.binarySearch(roots, match.doc), match.score);
        }
        return bySlot;
    }
}
