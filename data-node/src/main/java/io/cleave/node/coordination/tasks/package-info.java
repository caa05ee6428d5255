/**
 * Long requests that can be followed and cancelled. A <em>task</em> lives in the memory of the node that took its
 * request, and its id names that node, so any node can answer for it.
 */
package io.cleave.node.coordination.tasks;
