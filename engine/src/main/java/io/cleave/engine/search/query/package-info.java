/** Turns Elasticsearch's query JSON into Lucene queries. {@link io.cleave.engine.search.query.QueryTypes} lists every type. */
package io.cleave.engine.search.query;
