package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.MatchCounter;
import io.cleave.engine.search.segment.MatchEstimate;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.FieldComparator;
import org.apache.lucene.search.FieldDoc;
import org.apache.lucene.search.LeafFieldComparator;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Pruning;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.Scorer;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.TopDocs;
import org.apache.lucene.search.TopFieldCollector;
import org.apache.lucene.search.TopFieldCollectorManager;
import org.apache.lucene.search.TopScoreDocCollector;
import org.apache.lucene.search.TopScoreDocCollectorManager;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** An order, on one view. */
public final class Ranking {
    /**
     * The best hits, in order.
     *
     * @param matches how many documents match: exact, or else above the number that was asked to be counted
     */
    public record Top(List<Hit> hits, long matches) {}

    private final Order order;
    private final MappedObject level;
    private final Searcher searcher;
    private final List<SortKey> keys;

    public Ranking(Order order, QueryContext context, Searcher searcher) {
        this(order, context.mapping().root(), context, searcher);
    }

    /** Ranks the documents of a nested object, or of the root. */
    public Ranking(Order order, MappedObject level, QueryContext context, Searcher searcher) {
        this.level = level;
        this.order = order;
        this.searcher = searcher;
        this.keys = order.criteria().stream()
                .map(criterion -> SortKey.of(criterion, level, context, searcher))
                .toList();
    }

    public boolean needsScores() {
        return order.usesScores();
    }

    /** Whether any criterion reads scores, as a script may, although hits then have none. */
    public boolean readsScores() {
        return keys.stream().anyMatch(key -> key.sortField().needsScores());
    }

    /** The hit that {@code search_after} describes. It comes after all that have the same keys. */
    public Hit after(List<?> values) {
        if (values.size() != keys.size()) {
            throw Options.illegal(
                    "search_after has %d value(s) but sort has %d.".formatted(values.size(), keys.size()));
        }
        List<@Nullable Object> parsed = new ArrayList<>();
        keys.forEach(key -> parsed.add(key.parse(values.get(parsed.size()))));
        return new Hit(Long.MAX_VALUE, parsed, Float.NaN, null, null);
    }

    /** Finds the best hits that follow {@code after}, and counts matches until there are more than {@code countUpTo}. */
    public Top top(Query query, int size, @Nullable Hit after, int countUpTo) throws IOException {
        if (!order.isByScoreAlone()) {
            return sorted(query, size, after, countUpTo);
        }
        Searcher.Prepared prepared = searcher.prepare(query, ScoreMode.TOP_SCORES);
        // Once the count is settled, Lucene may skip from the first full page on.
        long known = countUpTo > size ? knownMatches(query, prepared, countUpTo) : -1;
        ScoreDoc start = after == null
                ? null
                : new ScoreDoc(searcher.docAtOrBefore(after.place()), (Float)
                        requireNonNull(after.keys().getFirst()));
        TopScoreDocCollector collector =
                new TopScoreDocCollectorManager(size, start, known >= 0 ? 0 : countUpTo).newCollector();
        (collector.scoreMode() == ScoreMode.TOP_SCORES ? prepared : searcher.prepare(query, collector.scoreMode()))
                .collect(collector);
        TopDocs top = collector.topDocs();
        List<Hit> hits = new ArrayList<>(top.scoreDocs.length);
        for (ScoreDoc doc : top.scoreDocs) {
            hits.add(new Hit(searcher.placeOf(doc.doc), Collections.singletonList(doc.score), doc.score, null, null));
        }
        return new Top(hits, known >= 0 ? known : top.totalHits.value());
    }

    /** The number of matches, or one above the bound, if that is cheaper to find apart from the ranking; or else -1. */
    private long knownMatches(Query query, Searcher.Prepared prepared, int bound) throws IOException {
        MatchEstimate matchEstimate = prepared.matchEstimate();
        if (matchEstimate.certain() > bound) {
            return matchEstimate.certain();
        }
        long indexed = query instanceof TermQuery || query instanceof MatchAllDocsQuery ? indexedCount(prepared) : -1;
        return indexed < 0 && matchEstimate.favoursCountingApart()
                ? MatchCounter.count(searcher, query, bound)
                : indexed;
    }

    private long indexedCount(Searcher.Prepared prepared) throws IOException {
        long count = 0;
        for (LeafReaderContext leaf : searcher.view().leaves()) {
            int inLeaf = prepared.quickCount(leaf);
            if (inLeaf < 0) {
                return -1;
            }
            count += inLeaf;
        }
        return count;
    }

    private Top sorted(Query query, int size, @Nullable Hit after, int countUpTo) throws IOException {
        // Lucene breaks ties by place anyway, and can pass over them only if it is not told to.
        int compared = keys.size() > 1 && order.endsWithPlace() ? keys.size() - 1 : keys.size();
        Sort sort = new Sort(keys.stream()
                .limit(compared)
                .map(key -> MeteredTerms.sortField(key, size))
                .toArray(SortField[]::new));
        FieldDoc start = null;
        if (after != null) {
            @Nullable Object[] values = new Object[compared];
            Arrays.setAll(values, i -> keys.get(i).toCompared(after.keys().get(i)));
            long place = compared < keys.size()
                    ? (Long) requireNonNull(after.keys().getLast())
                    : order.hasPlace() ? Long.MAX_VALUE : after.place();
            start = new FieldDoc(searcher.docAtOrBefore(place), Float.NaN, values);
        }
        TopFieldCollector collector = new TopFieldCollectorManager(sort, size, start, countUpTo).newCollector();
        Searcher.Prepared prepared = searcher.prepare(query, collector.scoreMode());
        long known = countUpTo > size ? knownMatches(query, prepared, countUpTo) : -1;
        if (known >= 0 && !readsScores()) {
            collector = new TopFieldCollectorManager(sort, size, start, 0).newCollector();
        }
        prepared.collect(collector);
        TopDocs top = collector.topDocs();
        return new Top(
                Arrays.stream(top.scoreDocs)
                        .map(doc -> hit(doc.doc, ((FieldDoc) doc).fields, null))
                        .toList(),
                known >= 0 ? known : top.totalHits.value());
    }

    private Hit hit(int doc, @Nullable Object[] compared, @Nullable Object group) {
        List<@Nullable Object> values = new ArrayList<>(keys.size());
        for (int i = 0; i < keys.size(); i++) {
            values.add(keys.get(i).toKey(i < compared.length ? compared[i] : (Object) doc));
        }
        int score = order.indexOf(Order.SCORE);
        return new Hit(
                searcher.placeOf(doc),
                values,
                score < 0 ? Float.NaN : (Float) requireNonNull(values.get(score)),
                group,
                null);
    }

    /** Makes a hit of any document of a segment, in order. It is for rankings that Lucene has no collector for. */
    @FunctionalInterface
    public interface HitReader {
        Hit read(int doc, @Nullable Object group) throws IOException;
    }

    public HitReader reader(LeafReaderContext leaf, Scorable scores) throws IOException {
        List<FieldComparator<?>> comparators = new ArrayList<>();
        List<LeafFieldComparator> readers = new ArrayList<>();
        for (SortKey key : keys) {
            comparators.add(key.sortField().getComparator(1, Pruning.NONE));
            readers.add(comparators.getLast().getLeafComparator(leaf));
            readers.getLast().setScorer(scores);
        }
        @Nullable Object[] compared = new Object[keys.size()];
        return (doc, group) -> {
            for (int i = 0; i < compared.length; i++) {
                readers.get(i).copy(0, doc);
                compared[i] = comparators.get(i).value(0);
            }
            return hit(leaf.docBase + doc, compared, group);
        };
    }

    /** The hits with their scores, which a sort on fields does not compute. */
    public List<Hit> scored(List<Hit> hits, Query query) throws IOException {
        Searcher.Prepared prepared = searcher.prepare(query, ScoreMode.COMPLETE);
        List<Hit> scored = new ArrayList<>();
        for (Hit hit : hits) {
            int doc = searcher.docAtOrBefore(hit.place());
            LeafReaderContext leaf = searcher.view().leafOf(doc);
            Scorer scorer = requireNonNull(prepared.scorer(leaf));
            scorer.iterator().advance(doc - leaf.docBase);
            scored.add(hit.withScore(scorer.score()));
        }
        return scored;
    }

    MappedObject level() {
        return level;
    }

    public Order order() {
        return order;
    }

    void writeSortValues(JsonGenerator json, Hit hit) {
        if (order.shown()) {
            json.writeArrayPropertyStart("sort");
            for (int i = 0; i < keys.size(); i++) {
                json.writePOJO(keys.get(i).show(hit.keys().get(i)));
            }
            json.writeEndArray();
        }
    }
}
