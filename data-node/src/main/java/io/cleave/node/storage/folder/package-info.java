/**
 * A core on disk, whatever its role: a Lucene commit, and the log from that commit's position on.
 *
 * <p>A <em>checkpoint</em> is a set of segment files and the log position up to which they hold every write. It may
 * hold later writes too, but only committed ones. A Lucene commit is a checkpoint that has been fsynced.
 */
package io.cleave.node.storage.folder;
