/** A data node's side of lifecycle policies: their API, and the chores that the control plane leaves to nodes. */
package io.cleave.node.lifecycle;
