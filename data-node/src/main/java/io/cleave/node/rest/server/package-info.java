/**
 * The HTTP server. A network thread admits a request by its head and gathers its body; a virtual thread then runs its
 * handler and renders the answer.
 */
package io.cleave.node.rest.server;
