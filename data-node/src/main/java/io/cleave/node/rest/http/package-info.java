/**
 * What an endpoint sees of HTTP, whatever the server.
 *
 * <p>A bean that implements {@link io.cleave.node.rest.http.Endpoints} adds <em>routes</em>. A route's <em>handler</em> reads
 * the request and returns the <em>work</em> to do. The work runs only if the handler read every parameter and the body,
 * so nothing that a caller asks for is silently ignored, and a refused request has no effect.
 */
package io.cleave.node.rest.http;
