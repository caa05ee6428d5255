/** A core as a replica: it appends its primary's log entries and opens its primary's segments, and indexes nothing. */
package io.cleave.node.shard.replica;
