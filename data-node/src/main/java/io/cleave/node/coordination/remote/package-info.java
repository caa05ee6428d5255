/**
 * Calls between clusters.
 *
 * <p>A <em>remote</em> is another cluster under a name of this one's choosing. Its <em>seeds</em> are HTTP addresses at
 * which to ask for its <em>gateways</em>, the few nodes that this node then sends its calls to. A remote never calls
 * back, and treats a call like any client's: by the credentials that come with it.
 */
package io.cleave.node.coordination.remote;
