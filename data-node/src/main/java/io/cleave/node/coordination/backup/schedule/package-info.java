/** Snapshot policies: when each is due, which node takes its snapshots, and which of them are kept. */
package io.cleave.node.coordination.backup.schedule;
