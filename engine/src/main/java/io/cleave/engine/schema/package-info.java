/** How a document becomes Lucene fields, and comes back. */
package io.cleave.engine.schema;
