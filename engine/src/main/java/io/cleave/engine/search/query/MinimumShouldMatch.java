package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Options;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** Reads {@code minimum_should_match}: {@code 2}, {@code -25%}, or conditions such as {@code 2<-1 5<75%}. */
final class MinimumShouldMatch {
    private static final Pattern PART = Pattern.compile("(?:(\\d{1,9})<)?([-+]?\\d{1,7})(%?)");

    private MinimumShouldMatch() {}

    static Query apply(Query query, @Nullable String rule) {
        if (rule == null || !(query instanceof BooleanQuery bool)) {
            return query;
        }
        int required = required(bool.getClauses(BooleanClause.Occur.SHOULD).size(), rule);
        return new BooleanQuery.Builder()
                .add(bool.clauses())
                .setMinimumNumberShouldMatch(required)
                .build();
    }

    static int required(int optional, String rule) {
        int required = optional;
        for (String text :
                rule.strip().replaceAll("\\s+", " ").replaceAll(" ?< ?", "<").split(" ", -1)) {
            Matcher part = PART.matcher(text);
            if (!part.matches()) {
                throw Options.illegal("cannot read [%s] as a minimum_should_match".formatted(rule));
            }
            if (part.group(1) != null && optional <= Integer.parseInt(part.group(1))) {
                break;
            }
            int number = Integer.parseInt(part.group(2));
            int count = part.group(3).isEmpty() ? number : (int) ((long) optional * number / 100);
            required = Math.max(0, number < 0 ? optional + count : count);
        }
        return required;
    }
}
