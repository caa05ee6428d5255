package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** The {@code bool} query. */
record BoolClause(List<Member> members, @Nullable String minimum) implements Clause {
    record Member(BooleanClause.Occur occur, Clause clause) {}

    static Clause read(Options options, QueryReader reader) {
        List<Member> members = new ArrayList<>();
        for (BooleanClause.Occur occur : BooleanClause.Occur.values()) {
            options.list(occur.name().toLowerCase(Locale.ROOT))
                    .forEach(json -> members.add(new Member(occur, reader.read(json))));
        }
        options.oneOf("adjust_pure_negative", "true");
        return new BoolClause(members, options.string("minimum_should_match"));
    }

    @Override
    public Query build(QueryContext context) {
        BooleanQuery.Builder builder = new BooleanQuery.Builder();
        members.forEach(member -> builder.add(context.build(member.clause), member.occur));
        return members.isEmpty()
                ? MatchAllDocsQuery.INSTANCE
                : allowingPureNegation(MinimumShouldMatch.apply(builder.build(), minimum));
    }

    /** The query with its own scores, and only those of its matches that pass some filters. */
    static Clause filtered(Clause query, List<Clause> filters) {
        return filters.isEmpty()
                ? query
                : new BoolClause(
                        Stream.concat(
                                        Stream.of(new Member(BooleanClause.Occur.MUST, query)),
                                        filters.stream().map(filter -> new Member(BooleanClause.Occur.FILTER, filter)))
                                .toList(),
                        null);
    }

    /** Lucene matches nothing with only prohibited clauses, where users mean everything else. */
    static Query allowingPureNegation(Query query) {
        if (query instanceof BooleanQuery bool
                && !bool.clauses().isEmpty()
                && bool.clauses().stream().allMatch(BooleanClause::isProhibited)) {
            return new BooleanQuery.Builder()
                    .add(bool.clauses())
                    .add(MatchAllDocsQuery.INSTANCE, BooleanClause.Occur.FILTER)
                    .build();
        }
        return query;
    }

    @Override
    public Clause withChildren(UnaryOperator<Clause> change) {
        return new BoolClause(
                members.stream()
                        .map(member -> new Member(member.occur, change.apply(member.clause)))
                        .toList(),
                minimum);
    }

    @Override
    public List<Clause> required() {
        return members.stream()
                .filter(member ->
                        member.occur == BooleanClause.Occur.MUST || member.occur == BooleanClause.Occur.FILTER)
                .map(Member::clause)
                .toList();
    }
}
