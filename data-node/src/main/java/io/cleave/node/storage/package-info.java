/** What one core keeps on its disk: the log, the ledger and the index. It never sees another node. */
package io.cleave.node.storage;
