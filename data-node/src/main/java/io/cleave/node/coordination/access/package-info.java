/**
 * Holds each request to its caller's rights, in two steps. The server refuses a caller who lacks the route's privilege
 * altogether. Then whatever resolves a name asks the request's {@link io.cleave.node.coordination.access.Caller}, so the rights hold
 * wherever in a request the name stood.
 */
package io.cleave.node.coordination.access;
