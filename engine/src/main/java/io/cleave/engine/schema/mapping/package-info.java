/**
 * What the fields of a collection are, and how a document becomes Lucene fields.
 *
 * <p>A <em>mapping</em> is stored as JSON, and compiled once for each version into a tree of <em>objects</em> whose
 * leaves are <em>fields</em>. A field's Lucene schema follows from options that can never change, so segments from any
 * two cores of a collection can be joined. Every number, date and boolean is one long in the index.
 */
package io.cleave.engine.schema.mapping;
