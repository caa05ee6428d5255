/**
 * What the log's entries say, and what a shard must remember of them that its documents do not show.
 *
 * <p>An {@link io.cleave.node.storage.ledger.Entry} is the body of one log entry. The {@link io.cleave.node.storage.ledger.Ledger} is
 * a fold over entries. It is stored with each commit and handed to each new core, so it outlives the log, a failover
 * and a cut-over.
 */
package io.cleave.node.storage.ledger;
