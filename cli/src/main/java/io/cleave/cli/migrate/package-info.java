/** Copies the definitions and the documents of a live Elasticsearch or OpenSearch. */
package io.cleave.cli.migrate;
