/**
 * The HTTP server and every endpoint, by feature. An endpoint reads a request, calls the layers below and writes the
 * answer. It never sees Lucene.
 */
package io.cleave.node.rest;
