/**
 * Requests between data nodes.
 *
 * <p>A <em>frame</em> is a length and that many bytes. A <em>connection</em> starts with a handshake and then carries
 * any number of <em>calls</em> at once, in either direction. A node dials two connections to each peer, its
 * <em>lanes</em>, so that small messages never queue behind large ones.
 */
package io.cleave.node.cluster.transport;
