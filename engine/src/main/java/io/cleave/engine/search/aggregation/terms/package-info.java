/** Aggregations with a bucket for each of some values that the documents have. */
package io.cleave.engine.search.aggregation.terms;
