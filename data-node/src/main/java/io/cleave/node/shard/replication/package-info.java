/** The messages between the cores of one shard, and between a new shard and its sources. */
package io.cleave.node.shard.replication;
