/**
 * Reads one search, runs it on some readers, and merges what several such runs found.
 *
 * <p>A <em>part</em> is some shards of one collection that are searched as one. Its <em>findings</em> merge with those of
 * other parts, in any grouping, in a <em>reduction</em>. Who holds the parts, and how tasks reach them, is the caller's concern.
 */
package io.cleave.engine.search.run;
