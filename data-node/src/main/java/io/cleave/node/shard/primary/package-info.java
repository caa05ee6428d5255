/**
 * A core as a primary: it indexes and numbers writes, logs them, and feeds its replicas and the shards made from it.
 *
 * <p>A position is <em>committed</em> once every <em>required</em> copy has fsynced it. The required copies are the
 * in-sync ones and any that the primary may have asked to admit. Nothing uncommitted is ever answered, searched,
 * shipped or written into a Lucene commit.
 */
package io.cleave.node.shard.primary;
