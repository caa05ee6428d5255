/** A Lucene format for columns of numbers that change little from one document to the next, as those of logs do. */
package io.cleave.engine.schema.format.packed;
