/** What the topology records of collections that follow those of another cluster, on either side. */
package io.cleave.node.shard.following;
