/**
 * A core's write-ahead log: checksummed entries at consecutive <em>positions</em>, whose bodies it does not read.
 *
 * <p>Each entry names the <em>epoch</em> that wrote it, which is one run of one primary. A primary writes each position
 * once, so two logs that agree on the epoch at a position agree on everything up to it.
 */
package io.cleave.node.storage.log;
