/**
 * What the cluster should be, as one immutable value.
 *
 * <p>A <em>collection</em> is a named set of documents. A <em>shard</em> is the documents of a collection whose routing
 * hash lies in one range. A <em>core</em> is one copy of a shard on one node. No value here can be built invalid, and no
 * transition needs a clock, a disk or a network.
 */
package io.cleave.model.topology;
