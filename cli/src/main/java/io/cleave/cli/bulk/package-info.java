/** Sends documents to a cluster, several bulks at once. */
package io.cleave.cli.bulk;
