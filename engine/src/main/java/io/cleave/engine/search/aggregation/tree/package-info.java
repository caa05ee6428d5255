/** What all aggregations share: their tree in a request, the numbered buckets of a node, and the reduced tree of an answer. */
package io.cleave.engine.search.aggregation.tree;
