/**
 * Writes and gets, as callers name them.
 *
 * <p>An <em>item</em> is one write as a caller names it, alone or in a bulk, and its <em>result</em> is what became of
 * it. An <em>address</em> is the collection and routing that an item's index name stands for.
 */
package io.cleave.node.coordination.documents;
