package io.cleave.engine.search.aggregation;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.search.aggregation.bucket.AdjacencyMatrix;
import io.cleave.engine.search.aggregation.bucket.Filters;
import io.cleave.engine.search.aggregation.bucket.Global;
import io.cleave.engine.search.aggregation.bucket.IpRanges;
import io.cleave.engine.search.aggregation.bucket.Nested;
import io.cleave.engine.search.aggregation.bucket.Ranges;
import io.cleave.engine.search.aggregation.bucket.Related;
import io.cleave.engine.search.aggregation.bucket.ReverseNested;
import io.cleave.engine.search.aggregation.bucket.Sampler;
import io.cleave.engine.search.aggregation.composite.Composite;
import io.cleave.engine.search.aggregation.histogram.AutoDateHistogram;
import io.cleave.engine.search.aggregation.histogram.Histogram;
import io.cleave.engine.search.aggregation.histogram.VariableWidthHistogram;
import io.cleave.engine.search.aggregation.metric.Cardinality;
import io.cleave.engine.search.aggregation.metric.MatrixStats;
import io.cleave.engine.search.aggregation.metric.Percentiles;
import io.cleave.engine.search.aggregation.metric.Rate;
import io.cleave.engine.search.aggregation.metric.ScriptedMetric;
import io.cleave.engine.search.aggregation.metric.Stats;
import io.cleave.engine.search.aggregation.metric.StringStats;
import io.cleave.engine.search.aggregation.metric.Student;
import io.cleave.engine.search.aggregation.metric.Summed;
import io.cleave.engine.search.aggregation.metric.TopHits;
import io.cleave.engine.search.aggregation.metric.TopMetrics;
import io.cleave.engine.search.aggregation.metric.WeightedAverage;
import io.cleave.engine.search.aggregation.pipeline.BucketMetric;
import io.cleave.engine.search.aggregation.pipeline.BucketScript;
import io.cleave.engine.search.aggregation.pipeline.BucketSeries;
import io.cleave.engine.search.aggregation.pipeline.BucketSort;
import io.cleave.engine.search.aggregation.pipeline.MergedSketches;
import io.cleave.engine.search.aggregation.terms.GeoCells;
import io.cleave.engine.search.aggregation.terms.IpPrefix;
import io.cleave.engine.search.aggregation.terms.MultiTerms;
import io.cleave.engine.search.aggregation.terms.RareTerms;
import io.cleave.engine.search.aggregation.terms.SignificantTerms;
import io.cleave.engine.search.aggregation.terms.TermsAggregation;
import io.cleave.engine.search.aggregation.tree.Aggregation;
import io.cleave.engine.search.aggregation.tree.Aggregations;
import io.cleave.engine.search.aggregation.tree.PipelineAggregation;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The aggregation types, by name. */
public final class AggregationTypes implements Aggregations.Types {
    private AggregationTypes() {}

    /** Reads the aggregations of a search on collections with these mappings. */
    public static Aggregations parse(@Nullable Object json, List<Mapping> mappings, long now) {
        return Aggregations.parse(json, mappings, now, new AggregationTypes());
    }

    @Override
    public @Nullable PipelineAggregation createPipeline(Spec spec) {
        return switch (spec.type()) {
            case "avg_bucket",
                    "sum_bucket",
                    "min_bucket",
                    "max_bucket",
                    "stats_bucket",
                    "extended_stats_bucket",
                    "percentiles_bucket" -> new BucketMetric(spec);
            case "derivative", "serial_diff", "cumulative_sum", "normalize", "moving_fn" -> new BucketSeries(spec);
            case "cumulative_cardinality", "moving_percentiles" -> new MergedSketches(spec);
            case "bucket_script", "bucket_selector" -> new BucketScript(spec);
            case "bucket_sort" -> new BucketSort(spec);
            default -> null;
        };
    }

    @Override
    public Aggregation create(Spec spec) {
        return switch (spec.type()) {
            case "terms" -> TermsAggregation.ofValues(spec);
            case "multi_terms" -> new TermsAggregation(spec, new MultiTerms(spec), null);
            case "geohash_grid", "geotile_grid" -> {
                GeoCells cells = new GeoCells(spec);
                yield new TermsAggregation(spec, cells, cells.filter());
            }
            case "rare_terms" -> new RareTerms(spec);
            case "significant_terms", "significant_text" -> new SignificantTerms(spec);
            case "auto_date_histogram" -> new AutoDateHistogram(spec);
            case "variable_width_histogram" -> new VariableWidthHistogram(spec);
            case "children", "parent" -> new Related(spec);
            case "global" -> new Global(spec);
            case "sampler", "diversified_sampler" -> new Sampler(spec);
            case "adjacency_matrix" -> new AdjacencyMatrix(spec);
            case "ip_range" -> new IpRanges(spec);
            case "ip_prefix" -> new IpPrefix(spec);
            case "reverse_nested" -> new ReverseNested(spec);
            case "histogram", "date_histogram" -> new Histogram(spec);
            case "avg", "sum", "min", "max", "stats", "value_count" -> new Stats(spec.withoutChildren());
            case "filter", "filters", "missing" -> new Filters(spec);
            case "range", "date_range", "geo_distance" -> new Ranges(spec);
            case "nested" -> new Nested(spec);
            case "composite" -> new Composite(spec);
            case "top_hits" -> new TopHits(spec.withoutChildren());
            case "cardinality" -> new Cardinality(spec.withoutChildren());
            case "percentiles", "percentile_ranks", "boxplot", "median_absolute_deviation" ->
                new Percentiles(spec.withoutChildren());
            case "extended_stats" -> Summed.extendedStats(spec.withoutChildren());
            case "geo_centroid" -> Summed.centroid(spec.withoutChildren());
            case "geo_bounds" -> Summed.bounds(spec.withoutChildren());
            case "rate" -> new Rate(spec.withoutChildren());
            case "t_test" -> Student.of(spec.withoutChildren());
            case "weighted_avg" -> new WeightedAverage(spec.withoutChildren());
            case "matrix_stats" -> new MatrixStats(spec.withoutChildren());
            case "string_stats" -> new StringStats(spec.withoutChildren());
            case "top_metrics" -> new TopMetrics(spec.withoutChildren());
            case "scripted_metric" -> new ScriptedMetric(spec.withoutChildren());
            default ->
                throw new CleaveException(ErrorCode.PARSING, "Unknown aggregation type [%s]".formatted(spec.type()));
        };
    }
}
