package io.cleave.engine.search.query;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.mapping.DocumentParser;
import io.cleave.engine.schema.mapping.ParsedDocument;
import io.cleave.engine.schema.mapping.Percolating;
import io.cleave.engine.schema.mapping.WriterSetup;
import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.NoMergeScheduler;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.queries.function.FunctionScoreQuery;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Some documents, indexed in memory so that stored queries can be tried on them. A document's <em>slot</em> is its position. */
public final class Percolation {
    private final Percolating field;
    private final @Nullable String name;
    private final String fieldName;
    private final List<BytesRef> sources;
    private final QueryContext context;
    private final IndexSearcher documents;

    /** The number of each slot's root document. */
    private final int[] roots;

    Percolation(
            Percolating field, @Nullable String name, String fieldName, List<BytesRef> sources, QueryContext context)
            throws IOException {
        this.field = field;
        this.name = name;
        this.fieldName = fieldName;
        this.sources = sources;
        this.context = context;
        roots = new int[sources.size()];
        Directory directory = new ByteBuffersDirectory();
        IndexWriterConfig config = new IndexWriterConfig(WriterSetup.analyzer(context::mapping))
                .setCodec(WriterSetup.codec(context::mapping))
                .setMergePolicy(NoMergePolicy.INSTANCE)
                .setMergeScheduler(NoMergeScheduler.INSTANCE)
                .setUseCompoundFile(false);
        try (IndexWriter writer = new IndexWriter(directory, config)) {
            for (int slot = 0; slot < roots.length; slot++) {
                ParsedDocument parsed = DocumentParser.parse(context.mapping(), sources.get(slot), false)
                        .document();
                MemoryAccount.current().charge(parsed.indexingBytes());
                StoredDocument stored = new StoredDocument(Integer.toString(slot), null, sources.get(slot));
                MetaFields.addTo(parsed.block(), Key.of(stored.id(), null), new Stamp(1, slot, 1), stored.toBytes());
                writer.addDocuments(parsed.block());
                roots[slot] = writer.getDocStats().maxDoc - 1;
            }
        }
        // It holds nothing but memory, so it is left to the collector.
        documents = new IndexSearcher(DirectoryReader.open(directory));
        documents.setQueryCache(null);
        documents.setSimilarity(context.mapping().similarity());
    }

    Query query() throws IOException {
        Set<Term> terms = new HashSet<>();
        for (LeafReaderContext leaf : documents.getLeafContexts()) {
            for (FieldInfo info : leaf.reader().getFieldInfos()) {
                TermsEnum each = Terms.getTerms(leaf.reader(), info.name).iterator();
                for (BytesRef term; (term = each.next()) != null; ) {
                    terms.add(new Term(info.name, term));
                }
            }
        }
        Query matching = context.visibleOf(
                field.whoseQuery(terms, json -> !scores(build(json)).isEmpty()));
        return new FunctionScoreQuery(
                matching,
                FunctionScore.of(segment -> doc -> MemoryAccount.temporarily(() -> Collections.max(
                        scores(requireNonNull(queryOf(segment, doc))).values()))));
    }

    private Query build(Object json) {
        QueryContext own = new QueryContext(context.mapping(), context.index(), context.now());
        return own.confine(own.build(json));
    }

    /** The query that a hit holds, or null. */
    public @Nullable Query queryOf(LeafReader segment, int doc) throws IOException {
        Object json = field.queryOf(segment, doc);
        return json == null ? null : build(json);
    }

    /** The score of each slot that a stored query matches. */
    public SortedMap<Integer, Float> scores(Query stored) {
        try {
            SortedMap<Integer, Float> bySlot = new TreeMap<>();
            for (ScoreDoc match : documents.search(stored, Math.max(1, roots.length)).scoreDocs) {
                bySlot.put(Arrays.binarySearch(roots, match.doc), match.score);
            }
            return bySlot;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public List<BytesRef> sources() {
        return sources;
    }

    /** What tells it from the search's other percolations in a hit, or nothing if it is alone and has no name. */
    public String label() {
        return name != null ? name : context.percolations().size() > 1 ? fieldName : "";
    }
}
