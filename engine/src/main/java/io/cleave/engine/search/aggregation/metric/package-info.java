/** Aggregations that come to some figures, and have no buckets. */
package io.cleave.engine.search.aggregation.metric;
