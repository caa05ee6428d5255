/** Checks and previews a change of mapping that needs new shards. The control plane then runs it, as a reshard. */
package io.cleave.node.coordination.remap;
