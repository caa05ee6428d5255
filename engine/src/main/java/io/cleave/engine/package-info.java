/**
 * What a document and a search mean, on Lucene, within one process. The layers, from the bottom, are {@code support},
 * {@code schema} and {@code search}. Nothing here knows of Spring, HTTP, the topology or the caller.
 */
package io.cleave.engine;
