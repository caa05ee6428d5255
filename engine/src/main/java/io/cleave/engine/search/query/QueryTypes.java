package io.cleave.engine.search.query;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;

/** The query types, by name. */
final class QueryTypes {
    private QueryTypes() {}

    static QueryType named(String name) {
        return switch (name) {
            case "match_all" -> (_, _) -> FixedClause.ALL;
            case "match_none" -> (_, _) -> FixedClause.NONE;
            case "match" -> MatchClause.of(Match.Kind.WORDS);
            case "match_phrase" -> MatchClause.of(Match.Kind.PHRASE);
            case "match_phrase_prefix" -> MatchClause.of(Match.Kind.PHRASE_PREFIX);
            case "match_bool_prefix" -> MatchClause.of(Match.Kind.WORDS_PREFIX);
            case "multi_match" -> QueryType.leaf(MultiMatchClause::read);
            case "query_string" -> QueryType.leaf(QueryStringClause::read);
            case "simple_query_string" -> QueryType.leaf(SimpleQueryString::read);
            case "term" -> QueryType.onField("value", TermClause::read);
            case "terms" -> QueryType.leaf(TermsClause::read);
            case "range" -> QueryType.onField("range", RangeClause::read);
            case "exists" -> QueryType.leaf(ExistsClause::read);
            case "ids" -> QueryType.leaf(TermsClause::readIds);
            case "prefix" -> QueryType.onField("value", ScoredPattern.around(PrefixClause::read));
            case "wildcard" -> QueryType.onField("value", ScoredPattern.around(WildcardClause::read));
            case "regexp" -> QueryType.onField("value", ScoredPattern.around(RegexpClause::read));
            case "fuzzy" -> QueryType.onField("value", FuzzyClause::read);
            case "geo_bounding_box" -> QueryType.leaf(GeoClause::readBox);
            case "geo_distance" -> QueryType.leaf(GeoClause::readDistance);
            case "geo_polygon" -> QueryType.leaf(GeoClause::readPolygon);
            case "geo_grid" -> QueryType.leaf(GeoClause::readGrid);
            case "geo_shape" -> QueryType.leaf(GeoClause::readShape);
            case "distance_feature" -> QueryType.leaf(DistanceFeatureClause::read);
            case "rank_feature" -> QueryType.leaf(RankFeatureClause::read);
            case "terms_set" -> QueryType.onField("terms", TermsSetClause::read);
            case "combined_fields" -> QueryType.leaf(CombinedFieldsClause::read);
            case "intervals" -> IntervalsClause::read;
            case "span_term" -> QueryType.onField("value", Spans.OfTerm::read);
            case "span_near" -> Spans.Near::read;
            case "span_gap" -> QueryType.leaf(Spans.Gap::read);
            case "span_or" -> Spans.Or::read;
            case "span_not" -> Spans.Not::read;
            case "span_first" -> Spans.First::read;
            case "span_containing" -> Spans.Containment.keeping(true);
            case "span_within" -> Spans.Containment.keeping(false);
            case "span_field_masking", "field_masking_span" -> Spans.Masking::read;
            case "span_multi" -> Spans.Multi::read;
            case "has_child" -> JoinClause::readHasChild;
            case "has_parent" -> JoinClause::readHasParent;
            case "parent_id" -> QueryType.leaf(JoinClause.ByParentId::read);
            case "percolate" -> QueryType.leaf(PercolateClause::read);
            case "knn" -> KnnClause::read;
            case "sparse_vector" -> QueryType.leaf(SparseVectorClause::read);
            case "more_like_this" -> QueryType.leaf(MoreLikeThisClause::read);
            case "pinned" -> PinnedClause::read;
            case "wrapper" -> (options, reader) -> reader.unwrap(options);
            case "bool" -> BoolClause::read;
            case "constant_score" -> ConstantScoreClause::read;
            case "dis_max" -> DisMaxClause::read;
            case "boosting" -> BoostingClause::read;
            case "function_score" -> FunctionScoreClause::read;
            case "script" -> QueryType.leaf(ScriptClause::read);
            case "script_score" -> ScriptScoreClause::read;
            case "nested" -> NestedClause::read;
            default -> throw new CleaveException(ErrorCode.PARSING, "unknown query [%s]".formatted(name));
        };
    }
}
