/** A primary's Lucene index: writing by key, finding a key's latest state, and merging. It knows nothing of the log. */
package io.cleave.node.storage.index;
