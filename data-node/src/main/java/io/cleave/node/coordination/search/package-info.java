/**
 * Runs a search across the cluster.
 *
 * <p>The coordinator cuts one layout into <em>parts</em>, each some shards of one collection on one node, and sends each
 * node one request for all its parts. The node reduces their <em>findings</em> to one answer. The coordinator reduces
 * those in turn, and fetches the winners that came without their documents. A <em>hold</em> keeps the readers of a part
 * open: briefly for that fetch, or for as long as a scroll or a point in time lives, whatever becomes of the cores.
 */
package io.cleave.node.coordination.search;
