/** Aggregations whose buckets the request lists: queries, ranges, samples and related documents. */
package io.cleave.engine.search.aggregation.bucket;
