/**
 * The cores of one shard together: primaries, replicas, and how a core is built and shipped. It knows collections by
 * id, and never sees a request or a name.
 */
package io.cleave.node.shard;
