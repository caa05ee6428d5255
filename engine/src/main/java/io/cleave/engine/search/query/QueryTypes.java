package io.cleave.engine.search.query;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.MatchNoDocsQuery;

/** The query types, by name. */
final class QueryTypes {
    private QueryTypes() {}

    static QueryType named(String name) {
        return switch (name) {
            case "match_all" -> (_, _) -> MatchAllDocsQuery.INSTANCE;
            case "match_none" -> (_, _) -> MatchNoDocsQuery.INSTANCE;
            case "match" -> QueryType.onField("query", Match.Kind.WORDS);
            case "match_phrase" -> QueryType.onField("query", Match.Kind.PHRASE);
            case "match_phrase_prefix" -> QueryType.onField("query", Match.Kind.PHRASE_PREFIX);
            case "match_bool_prefix" -> QueryType.onField("query", Match.Kind.WORDS_PREFIX);
            case "multi_match" -> MultiMatch::build;
            case "query_string" -> QueryString::build;
            case "simple_query_string" -> SimpleQueryString::build;
            case "term" -> QueryType.onField("value", ExactQueries::term);
            case "terms" -> ExactQueries::terms;
            case "range" -> QueryType.onField("range", ExactQueries::range);
            case "exists" -> ExactQueries::exists;
            case "ids" -> ExactQueries::ids;
            case "prefix" -> QueryType.onField("value", PatternQueries::prefix);
            case "wildcard" -> QueryType.onField("value", PatternQueries::wildcard);
            case "regexp" -> QueryType.onField("value", PatternQueries::regexp);
            case "fuzzy" -> QueryType.onField("value", PatternQueries::fuzzy);
            case "bool" -> CompoundQueries::bool;
            case "constant_score" -> CompoundQueries::constantScore;
            case "dis_max" -> CompoundQueries::disMax;
            case "boosting" -> CompoundQueries::boosting;
            case "function_score" -> FunctionScore::build;
            case "nested" -> CompoundQueries::nested;
            default -> throw new CleaveException(ErrorCode.PARSING, "unknown query [%s]".formatted(name));
        };
    }
}
