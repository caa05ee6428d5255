/**
 * Getting segment files into a folder: by a hard link where this node has the bytes in any core, and otherwise from the
 * node that has <em>pinned</em> them.
 */
package io.cleave.node.shard.shipping;
