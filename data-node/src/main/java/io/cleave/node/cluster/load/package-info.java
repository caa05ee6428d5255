/** What this node's processors are spent on, in memory that does not grow with the number of tenants or users. */
package io.cleave.node.cluster.load;
