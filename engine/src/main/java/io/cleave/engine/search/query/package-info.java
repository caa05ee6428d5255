/** Reads Elasticsearch's query JSON into a tree of <em>clauses</em>, and builds Lucene queries from that. {@link io.cleave.engine.search.query.QueryTypes} lists every type. */
package io.cleave.engine.search.query;
