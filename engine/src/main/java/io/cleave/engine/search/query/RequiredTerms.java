package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.StoredQueries;
import io.cleave.engine.support.json.Options;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.BoostQuery;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.DisjunctionMaxQuery;
import org.apache.lucene.search.PhraseQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.SynonymQuery;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.search.join.ToParentBlockJoinQuery;

/** Finds terms of which a document must have one to match a stored query. When in doubt it finds none. */
public final class RequiredTerms implements StoredQueries {
    @Override
    public List<Set<Term>> requiredTerms(Object json, Mapping mapping) {
        AtomicBoolean open = new AtomicBoolean();
        Clause clause = Clause.parse(json).rewrite(part -> {
            if (part instanceof JoinClause || part instanceof PercolateClause) {
                throw Options.illegal("a stored query cannot join or percolate");
            }
            // Its patterns may reach fields that are mapped later.
            open.compareAndSet(
                    false,
                    part instanceof MultiMatchClause
                            || part instanceof QueryStringClause
                            || part instanceof SimpleQueryString.Read);
            return part;
        });
        Query query = new QueryContext(mapping, "", System.currentTimeMillis()).build(clause);
        return open.get() ? List.of() : of(query);
    }

    private static List<Set<Term>> of(Query query) {
        return switch (query) {
            case TermQuery term -> List.of(Set.of(term.getTerm()));
            case SynonymQuery synonyms -> List.of(Set.copyOf(synonyms.getTerms()));
            case PhraseQuery phrase -> Stream.of(phrase.getTerms()).map(Set::of).toList();
            case BoostQuery boosted -> of(boosted.getQuery());
            case ConstantScoreQuery constant -> of(constant.getQuery());
            case ToParentBlockJoinQuery nested -> of(nested.getChildQuery());
            case DisjunctionMaxQuery best -> ofAny(best.getDisjuncts());
            case BooleanQuery bool
            when bool.clauses().stream().anyMatch(BooleanClause::isRequired) ->
                bool.clauses().stream()
                        .filter(BooleanClause::isRequired)
                        .flatMap(clause -> of(clause.query()).stream())
                        .toList();
            case BooleanQuery bool -> ofAny(bool.getClauses(BooleanClause.Occur.SHOULD));
            default -> List.of();
        };
    }

    private static List<Set<Term>> ofAny(Collection<Query> alternatives) {
        Set<Term> all = new HashSet<>();
        for (Query alternative : alternatives) {
            List<Set<Term>> required = of(alternative);
            if (required.isEmpty()) {
                return List.of();
            }
            all.addAll(StoredQueries.rarest(required));
        }
        return all.isEmpty() ? List.of() : List.of(all);
    }
}
