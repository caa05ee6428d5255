/**
 * Aggregations. {@link io.cleave.engine.search.aggregation.AggregationTypes} lists every type.
 *
 * <p>On each node an <em>aggregator</em> takes batches of documents, each in a numbered <em>bucket</em> of its parent,
 * and keeps its state in arrays by that number. It writes the state of a bucket to the wire, and on the coordinator a
 * <em>result</em> merges what the nodes wrote and <em>reduces</em> it to a tree, which is then rendered.
 */
package io.cleave.engine.search.aggregation;
