/**
 * What the nodes can say of themselves: their machines, their threads, and the sizes, segments and use of their cores. Every
 * figure is measured, and one that Cleave does not measure is left out. Counts start again when a process does.
 */
package io.cleave.node.coordination.status;
