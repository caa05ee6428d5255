/** Aggregations that work on what others have come to. They run once, on the coordinator. */
package io.cleave.engine.search.aggregation.pipeline;
