/** Takes and restores snapshots. */
package io.cleave.node.coordination.backup;
