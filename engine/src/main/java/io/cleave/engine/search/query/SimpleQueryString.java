package io.cleave.engine.search.query;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.support.json.Options;
import java.time.ZoneOffset;
import java.util.Map;
import org.apache.lucene.queryparser.simple.SimpleQueryParser;
import org.apache.lucene.search.BooleanClause;
import org.apache.lucene.search.BooleanQuery;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** The {@code simple_query_string} query, whose syntax has no errors. */
final class SimpleQueryString extends SimpleQueryParser {
    private static final Map<String, Integer> FLAGS = Map.ofEntries(
            Map.entry("ALL", -1),
            Map.entry("NONE", 0),
            Map.entry("AND", AND_OPERATOR),
            Map.entry("OR", OR_OPERATOR),
            Map.entry("NOT", NOT_OPERATOR),
            Map.entry("PREFIX", PREFIX_OPERATOR),
            Map.entry("PHRASE", PHRASE_OPERATOR),
            Map.entry("PRECEDENCE", PRECEDENCE_OPERATORS),
            Map.entry("ESCAPE", ESCAPE_OPERATOR),
            Map.entry("WHITESPACE", WHITESPACE_OPERATOR),
            Map.entry("FUZZY", FUZZY_OPERATOR),
            Map.entry("NEAR", NEAR_OPERATOR),
            Map.entry("SLOP", NEAR_OPERATOR));

    /** Keeps the query shallow enough for the parser to build it, and so for {@link #checkDepth} to be reached. */
    private static final int MAX_OTHER_OPERATORS = 256;

    private final TypedText typed;

    private SimpleQueryString(TypedText typed, int flags) {
        super(Analysis.KEYWORD, Map.of(), flags);
        this.typed = typed;
        setDefaultOperator(typed.given.operator());
    }

    record Read(TypedText.Given given, int flags) implements Clause {
        @Override
        public Query build(QueryContext context) {
            TypedText typed = new TypedText(given, false, context);
            Query parsed = new SimpleQueryString(typed, flags).parse(given.text());
            checkDepth(parsed, 0);
            return typed.finish(parsed);
        }
    }

    static Clause read(Options options) {
        // The official clients send the flags back as the number that stands for all.
        int flags = TermPatterns.flags(options, options.string("flags", "ALL").replace("-1", "ALL"), FLAGS);
        TypedText.Given given = TypedText.Given.read(
                options, text -> text, new MultiMatch(MultiMatch.Type.MOST_FIELDS, 1), ZoneOffset.UTC);
        char other = given.operator() == BooleanClause.Occur.MUST ? '|' : '+';
        if (given.text().chars().filter(letter -> letter == other).count() > MAX_OTHER_OPERATORS) {
            throw Options.illegal("a simple query string may hold [%c], which nests the query, at most %d times"
                    .formatted(other, MAX_OTHER_OPERATORS));
        }
        return new Read(given, flags);
    }

    /** Each change of operator nests the query so far, without any parenthesis. */
    private static void checkDepth(Query query, int depth) {
        TypedText.checkDepth(depth);
        if (query instanceof BooleanQuery bool) {
            bool.forEach(clause -> checkDepth(clause.query(), depth + 1));
        }
    }

    @Override
    protected @Nullable Query newDefaultQuery(String text) {
        return typed.words(typed.defaults, text);
    }

    @Override
    protected @Nullable Query newPhraseQuery(String text, int slop) {
        return typed.phrase(typed.defaults, text, slop, 0);
    }

    @Override
    protected @Nullable Query newPrefixQuery(String text) {
        return typed.prefix(typed.defaults, text);
    }

    @Override
    protected @Nullable Query newFuzzyQuery(String text, int edits) {
        return typed.fuzzy(typed.defaults, text, edits);
    }
}
