/**
 * Counts terms in the documents that a search may see. Deleted documents are left out and the counts of all parts are summed, so
 * whatever is chosen by them is the same in any layout.
 */
package io.cleave.engine.search.term;
