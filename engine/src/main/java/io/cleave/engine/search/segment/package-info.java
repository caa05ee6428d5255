/**
 * Reads the segments of several cores as one index.
 *
 * <p>A <em>view</em> is the readers of a collection's cores on this node, in the order of their ranges. A core's
 * <em>rank</em> is its position among all the shards of a search, on any node, and a document's <em>place</em> is its
 * core's rank and its number in that core. Places break ties, so an order does not depend on who answered.
 */
package io.cleave.engine.search.segment;
