/** Turns text into terms with Lucene's analysers, under the names and options that Elasticsearch gives them. */
package io.cleave.engine.schema.analysis;
