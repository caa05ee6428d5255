/** Keeps a node able to serve reads, and to recover, when its disk fills up. */
package io.cleave.node.storage.disk;
