/** Aggregations with a bucket for each interval of numbers or of time. */
package io.cleave.engine.search.aggregation.histogram;
