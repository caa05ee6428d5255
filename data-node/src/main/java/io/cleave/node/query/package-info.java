/** Turns Elasticsearch's query JSON into Lucene queries. {@link io.cleave.node.query.QueryTypes} lists every type. */
package io.cleave.node.query;
