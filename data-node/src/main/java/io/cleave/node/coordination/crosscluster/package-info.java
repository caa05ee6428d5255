/**
 * Searches several clusters as one.
 *
 * <p>An expression such as {@code eu:posts,posts} has a <em>share</em> for each cluster. A cluster searches its share as
 * it would any search, and answers with its reduced findings and its best hits, already fetched. The local cluster's
 * share takes the same path, without the network. Nothing here knows of nodes or shards.
 */
package io.cleave.node.coordination.crosscluster;
