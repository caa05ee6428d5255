package io.cleave.engine.search.segment;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;

/** The terms that a pattern stands for: the best, up to a limit, and of equals the first in order. */
public record Expansions(int limit, List<Expansion> best) {
    private static final Comparator<Expansion> BEST_FIRST =
            Comparator.<Expansion>comparingDouble(expansion -> -expansion.boost).thenComparing(Expansion::term);

    public record Expansion(Term term, float boost) {}

    /** A part of a query whose terms come from the index. Each shard has other terms, so all must agree on the best. */
    public interface Pattern {
        /** Equal for patterns that find the same terms, whatever filter they are seen through. */
        String key();

        String field();

        Expansions findIn(IndexSearcher core) throws IOException;
    }

    public Expansions {
        best = best.stream().sorted(BEST_FIRST).distinct().limit(limit).toList();
    }

    public List<Term> terms() {
        return best.stream().map(Expansion::term).toList();
    }

    Expansions and(Expansions other) {
        return new Expansions(
                limit, Stream.concat(best.stream(), other.best.stream()).toList());
    }
}
