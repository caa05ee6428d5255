/**
 * Keeps a collection equal to one in another cluster. The follower pulls documents and not segments, so each side has its own
 * layout and mapping, and may change either.
 */
package io.cleave.node.coordination.following;
