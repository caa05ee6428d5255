package io.cleave.node.coordination.search;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.cleave.engine.search.segment.Expansions;
import io.cleave.engine.search.segment.ScoredTerms;
import io.cleave.engine.search.segment.Statistics;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.memory.Heap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.CollectionStatistics;
import org.apache.lucene.search.TermStatistics;
import org.jspecify.annotations.Nullable;

/**
 * The term statistics of whole collections that this node has gathered, each with the versions of the shards that they were
 * summed over. A search uses them without asking, and learns from its answers whether the shards are still at those versions.
 *
 * <p>They are exact, with one exception. A large collection that is being written changes every moment, and by too little to
 * matter, so its statistics may be ten seconds old. The same holds where a routed search cannot see the other shards.
 */
final class StatisticsCache {
    private static final long LARGE = 50_000;
    private static final double SMALL_CHANGE = 0.01;
    private static final Duration TOLERATED_AGE = Duration.ofSeconds(10);

    /** A small collection that has changed this lately will likely have changed again, and the search would run twice. */
    private static final Duration SETTLING_TIME = Duration.ofMillis(1500);

    private static final int ENTRY_BYTES = 240;
    private static final int COLLECTIONS = 4096;

    /** One state of a collection's shards, by their ids. */
    static final class Epoch {
        private final Map<Integer, CoreVersion> versions;
        private final long documents;
        private final Deadline settled = Deadline.after(SETTLING_TIME);
        private volatile Deadline tolerated = Deadline.after(TOLERATED_AGE);

        private Epoch(Map<Integer, CoreVersion> versions) {
            this.versions = versions;
            documents = versions.values().stream().mapToLong(CoreVersion::live).sum();
        }

        /** Whether statistics of this epoch will do for shards that were seen at these versions. */
        boolean fits(Map<Integer, CoreVersion> seen) {
            if (versions.equals(seen)) {
                tolerated = Deadline.after(TOLERATED_AGE);
                return true;
            }
            long change = 0;
            boolean onlyMerged = true;
            for (Map.Entry<Integer, CoreVersion> shard : seen.entrySet()) {
                CoreVersion then = versions.get(shard.getKey());
                if (then == null) {
                    return false;
                }
                CoreVersion now = shard.getValue();
                change += Math.max(Math.abs(now.live() - then.live()), now.written() - then.written());
                onlyMerged &= now.live() == then.live() && now.written() <= then.written();
            }
            boolean unchanged = versions.entrySet().containsAll(seen.entrySet());
            return toleratesDrift() && change <= SMALL_CHANGE * (double) documents && (unchanged || !onlyMerged);
        }

        private boolean toleratesDrift() {
            return documents >= LARGE && !tolerated.hasPassed();
        }
    }

    /** {@code of} is a term, a field's name or a pattern. */
    private record Key(String collectionId, Object of) {}

    private record PatternKey(String key) {}

    /** The value is null for a term or a field that no document has. */
    private record Known(Epoch epoch, @Nullable Object value, int bytes) {}

    private final Cache<String, Epoch> epochs = Caffeine.newBuilder()
            .maximumSize(COLLECTIONS)
            .executor(Runnable::run)
            .build();
    private final Cache<Key, Known> known = Caffeine.newBuilder()
            .maximumWeight(Heap.TERM_STATISTICS)
            .<Key, Known>weigher((_, each) -> each.bytes)
            .executor(Runnable::run)
            .build();

    /** The epoch whose statistics are worth trying, for a search that sees every shard or only some. */
    @Nullable
    Epoch likely(String collectionId, boolean seesAll) {
        Epoch epoch = epochs.getIfPresent(collectionId);
        return epoch != null && (epoch.toleratesDrift() || (seesAll && epoch.settled.hasPassed())) ? epoch : null;
    }

    /** Null unless it has all that the terms need. */
    @Nullable
    Statistics find(String collectionId, Epoch epoch, ScoredTerms scored) {
        Statistics found = Statistics.empty();
        List<Term> terms = new ArrayList<>(scored.terms());
        for (Expansions.Pattern pattern : scored.patterns().values()) {
            Known entry = entry(collectionId, new PatternKey(pattern.key()), epoch);
            if (entry == null || !(entry.value instanceof Expansions expansions)) {
                return null;
            }
            found.expansions().put(pattern.key(), expansions);
            terms.addAll(expansions.terms());
        }
        for (Term term : terms) {
            Known ofTerm = entry(collectionId, term, epoch);
            Known ofField = entry(collectionId, term.field(), epoch);
            if (ofTerm == null || ofField == null) {
                return null;
            }
            if (ofTerm.value instanceof TermStatistics statistics) {
                found.terms().put(term, statistics);
            }
            if (ofField.value instanceof CollectionStatistics statistics) {
                found.fields().put(term.field(), statistics);
            }
        }
        return found;
    }

    private @Nullable Known entry(String collectionId, Object of, Epoch epoch) {
        Known entry = known.getIfPresent(new Key(collectionId, of));
        return entry != null && entry.epoch.equals(epoch) ? entry : null;
    }

    /** Keeps what was gathered from every shard of a collection, at these versions. */
    void keep(String collectionId, Map<Integer, CoreVersion> versions, ScoredTerms scored, Statistics gathered) {
        Epoch epoch = epochs.getIfPresent(collectionId);
        if (epoch == null || !epoch.fits(versions)) {
            epoch = new Epoch(versions);
            epochs.put(collectionId, epoch);
        }
        List<Term> terms = new ArrayList<>(scored.terms());
        for (Map.Entry<String, Expansions> pattern : gathered.expansions().entrySet()) {
            Expansions own = pattern.getValue();
            int bytes = ENTRY_BYTES
                    + pattern.getKey().length()
                    + own.terms().stream()
                            .mapToInt(term -> 100 + term.bytes().length)
                            .sum();
            known.put(new Key(collectionId, new PatternKey(pattern.getKey())), new Known(epoch, own, bytes));
            terms.addAll(own.terms());
        }
        for (Term term : terms) {
            known.put(
                    new Key(collectionId, term),
                    new Known(epoch, gathered.terms().get(term), ENTRY_BYTES + 2 * term.bytes().length));
            known.put(
                    new Key(collectionId, term.field()),
                    new Known(epoch, gathered.fields().get(term.field()), ENTRY_BYTES));
        }
    }

    void forget(String collectionId, Epoch epoch) {
        epochs.asMap().remove(collectionId, epoch);
    }
}
