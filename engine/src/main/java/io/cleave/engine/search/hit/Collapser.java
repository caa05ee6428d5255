package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.Column;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.search.segment.SearchMemory;
import io.cleave.engine.search.segment.Searcher;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.Scorable;
import org.apache.lucene.search.ScoreMode;
import org.apache.lucene.search.SimpleCollector;
import org.jspecify.annotations.Nullable;

/** Keeps the best hit of each of the best groups. A group is a value of a field, or the lack of one. */
public final class Collapser extends SimpleCollector {
    private final Ranking ranking;
    private final Column column;
    private final int size;
    private final @Nullable Hit after;
    private final int countUpTo;
    private final boolean byScore;
    private final TreeSet<Hit> best;
    private final Map<@Nullable Object, Hit> byGroup = new HashMap<>();
    private final SearchMemory searchMemory;
    private final Rows doc;
    private final Rows values;
    private long matches;
    /** No lower score can enter the page. */
    private float floor;

    private @Nullable Scorable scores;
    private @Nullable LeafReaderContext leaf;
    private Column.@Nullable Cursor groups;
    private Ranking.@Nullable HitReader reader;

    private Collapser(
            Ranking ranking, Column column, int size, @Nullable Hit after, int countUpTo, SearchMemory searchMemory) {
        this.countUpTo = countUpTo;
        byScore = ranking.order().startsWithScore();
        this.ranking = ranking;
        this.column = column;
        this.size = size;
        this.after = after;
        best = new TreeSet<>(ranking.order());
        this.searchMemory = searchMemory;
        doc = new Rows(searchMemory);
        values = new Rows(searchMemory);
    }

    public static Ranking.Top top(
            Query query,
            String name,
            Ranking ranking,
            int size,
            @Nullable Hit after,
            int countUpTo,
            QueryContext context,
            Searcher searcher,
            SearchMemory searchMemory)
            throws IOException {
        MappedField field = context.mapping().field(name);
        if (field == null) {
            throw Options.illegal("no mapping found for `%s` in order to collapse on".formatted(name));
        }
        Column column = new Column(
                searcher.view(), field.require(Ability.AGGREGATE), field.format(null, ZoneOffset.UTC, 0), null);
        Collapser collapser = new Collapser(ranking, column, size, after, countUpTo, searchMemory);
        searcher.prepare(query, collapser.scoreMode()).collect(collapser);
        List<Hit> hits = new ArrayList<>();
        for (Hit hit : collapser.best) {
            hits.add(new Hit(
                    hit.place(),
                    hit.keys(),
                    hit.score(),
                    hit.group() instanceof Long value ? column.key(value) : null,
                    null));
        }
        return new Ranking.Top(hits, collapser.matches);
    }

    @Override
    public ScoreMode scoreMode() {
        return skips()
                ? ScoreMode.TOP_SCORES
                : ranking.readsScores() ? ScoreMode.COMPLETE : ScoreMode.COMPLETE_NO_SCORES;
    }

    private boolean skips() {
        return byScore && countUpTo < Integer.MAX_VALUE;
    }

    @Override
    protected void doSetNextReader(LeafReaderContext next) throws IOException {
        leaf = next;
        groups = column.open(next);
    }

    @Override
    public void setScorer(Scorable scores) throws IOException {
        this.scores = scores;
        reader = ranking.reader(requireNonNull(leaf), scores);
    }

    @Override
    public void collect(int number) throws IOException {
        matches++;
        if (byScore && requireNonNull(scores).score() < floor) {
            if (skips() && matches > countUpTo) {
                scores.setMinCompetitiveScore(floor);
            }
            return;
        }
        doc.clear();
        doc.add(number, 0, 0);
        requireNonNull(groups).read(doc, values);
        if (values.size > 1) {
            throw Options.illegal("failed to collapse: the field must have a single value in each document");
        }
        Hit hit = requireNonNull(reader).read(number, values.size == 0 ? null : values.values[0]);
        Hit rival = byGroup.getOrDefault(hit.group(), best.size() < size ? null : best.last());
        if ((after != null && ranking.order().compare(hit, after) <= 0)
                || (rival != null && ranking.order().compare(hit, rival) > 0)) {
            return;
        }
        if (rival != null) {
            best.remove(rival);
            byGroup.remove(rival.group());
        }
        searchMemory.charge(hit.bytes() - (rival == null ? 0 : rival.bytes()));
        best.add(hit);
        byGroup.put(hit.group(), hit);
        if (byScore && best.size() == size) {
            floor = best.last().score();
        }
    }
}
