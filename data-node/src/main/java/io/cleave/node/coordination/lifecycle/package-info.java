/** A data node's side of lifecycle policies: the chores that the control plane leaves to nodes. */
package io.cleave.node.coordination.lifecycle;
