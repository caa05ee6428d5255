/** Queries, hits and aggregations over Lucene readers. */
package io.cleave.engine.search;
