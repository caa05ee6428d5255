package io.cleave.engine.search.query;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.mapping.Joining;
import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.Weight;
import org.apache.lucene.util.Bits;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOFunction;
import org.jspecify.annotations.Nullable;

/** Finds the parents or the children of documents, within one shard. Parent and child must agree in their routing hash. */
public final class Relatives {
    private static final int BYTES_PER_DOCUMENT = 256;

    /** Gives the key of the parent that a document of one segment is, or has. They are asked for in order. */
    @FunctionalInterface
    public interface ParentKeys {
        @Nullable
        Key of(int doc) throws IOException;
    }

    private final String parentIds;

    public Relatives(Joining join, String parentRelation) {
        parentIds = join.parentIds(parentRelation);
    }

    public static ParentKeys own(LeafReader segment) throws IOException {
        StoredFields stored = segment.storedFields();
        return doc -> {
            StoredDocument document =
                    MemoryAccount.temporarily(() -> StoredDocument.read(segment, stored, doc, _ -> false));
            return Key.of(document.id(), document.routing());
        };
    }

    public ParentKeys named(LeafReader segment) throws IOException {
        SortedSetDocValues ids = DocValues.getSortedSet(segment, parentIds);
        NumericDocValues hashes = DocValues.getNumeric(segment, MetaFields.HASH);
        return doc -> ids.advanceExact(doc) && hashes.advanceExact(doc)
                ? new Key(ids.lookupOrd(ids.nextOrd()).utf8ToString(), (int) hashes.longValue())
                : null;
    }

    /** Matches these parents, or their children and any others whose parent has the same id. */
    public Query candidates(Set<Key> keys, boolean children) {
        return new TermInSetQuery(
                children ? parentIds : MetaFields.KEY,
                keys.stream()
                        .map(key -> children ? new BytesRef(key.id()) : key.bytes())
                        .toList());
    }

    /** Matches the parent of a document. */
    Query parentOf(LeafReader segment, int child) throws IOException {
        Key key = named(segment).of(child);
        return key == null ? MatchNoDocsQuery.INSTANCE : new TermQuery(key.term());
    }

    /** Matches the children of a document. */
    Query childrenOf(LeafReader segment, int parent) throws IOException {
        Key key = requireNonNull(own(segment).of(parent));
        return QueryContext.filtered(
                new TermQuery(new Term(parentIds, key.id())),
                NumericDocValuesField.newSlowExactQuery(MetaFields.HASH, key.hash()));
    }

    /** The parents of the matches. The scorer is given their children's scores, and gives NaN to leave a parent out. */
    Query parents(Query children, ToDoubleFunction<DoubleSummaryStatistics> scorer, IndexSearcher searcher)
            throws IOException {
        Map<Key, DoubleSummaryStatistics> found = gather(children, this::named, searcher);
        return find(found, MetaFields.KEY, Key::bytes, scorer, searcher);
    }

    /** The children of the matches, each with its parent's score. */
    Query children(Query parents, IndexSearcher searcher) throws IOException {
        return find(
                gather(parents, Relatives::own, searcher),
                parentIds,
                key -> new BytesRef(key.id()),
                DoubleSummaryStatistics::getMax,
                searcher);
    }

    private static Map<Key, DoubleSummaryStatistics> gather(
            Query query, IOFunction<LeafReader, ParentKeys> keys, IndexSearcher searcher) throws IOException {
        Map<Key, DoubleSummaryStatistics> found = new HashMap<>();
        SearchMemory memory = new SearchMemory();
        Weight weight = searcher.createWeight(searcher.rewrite(query), ScoreMode.COMPLETE, 1);
        for (LeafReaderContext leaf : searcher.getLeafContexts()) {
            Scorer scorer = weight.scorer(leaf);
            DocIdSetIterator matches = scorer == null ? DocIdSetIterator.empty() : scorer.iterator();
            Bits live = leaf.reader().getLiveDocs();
            ParentKeys parents = keys.apply(leaf.reader());
            for (int doc; (doc = matches.nextDoc()) != DocIdSetIterator.NO_MORE_DOCS; ) {
                Key key = (live == null || live.get(doc)) ? parents.of(doc) : null;
                if (key != null) {
                    found.computeIfAbsent(key, _ -> {
                                memory.charge(BYTES_PER_DOCUMENT + key.id().length());
                                return new DoubleSummaryStatistics();
                            })
                            .accept(requireNonNull(scorer).score());
                }
            }
        }
        return found;
    }

    private static Query find(
            Map<Key, DoubleSummaryStatistics> found,
            String field,
            Function<Key, BytesRef> term,
            ToDoubleFunction<DoubleSummaryStatistics> scorer,
            IndexSearcher searcher)
            throws IOException {
        ScoredDocuments.Builder relatives = new ScoredDocuments.Builder("the score that related documents give");
        for (LeafReaderContext leaf : searcher.getLeafContexts()) {
            TermsEnum terms = Terms.getTerms(leaf.reader(), field).iterator();
            NumericDocValues hashes = DocValues.getNumeric(leaf.reader(), MetaFields.HASH);
            PostingsEnum holders = null;
            for (Map.Entry<Key, DoubleSummaryStatistics> parent : found.entrySet()) {
                double score = scorer.applyAsDouble(parent.getValue());
                if (Double.isNaN(score) || !terms.seekExact(term.apply(parent.getKey()))) {
                    continue;
                }
                holders = terms.postings(holders, PostingsEnum.NONE);
                for (int doc; (doc = holders.nextDoc()) != DocIdSetIterator.NO_MORE_DOCS; ) {
                    hashes = hashes.docID() > doc ? DocValues.getNumeric(leaf.reader(), MetaFields.HASH) : hashes;
                    if (hashes.advanceExact(doc)
                            && hashes.longValue() == parent.getKey().hash()) {
                        relatives.add(leaf.docBase + doc, (float) score);
                    }
                }
            }
        }
        return relatives.build();
    }
}
