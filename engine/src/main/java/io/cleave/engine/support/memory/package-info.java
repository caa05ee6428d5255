/**
 * How a node's heap is shared out. {@link io.cleave.engine.support.memory.Heap} has the shares. Whatever grows with a request is
 * charged to its {@link io.cleave.engine.support.memory.MemoryAccount} before it is allocated, so a request that does not fit is
 * refused and the node goes on. Replication and heartbeats have no account, and use the room that the shares leave.
 */
package io.cleave.engine.support.memory;
