/** This node's cores, each converging on what the topology says of it. */
package io.cleave.node.shard.core;
