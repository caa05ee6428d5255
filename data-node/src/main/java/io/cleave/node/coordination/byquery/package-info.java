/**
 * Writes that follow from a query: deleting, updating and reindexing. Each reads the matches as they were when it began,
 * in batches, and runs as a task.
 */
package io.cleave.node.coordination.byquery;
