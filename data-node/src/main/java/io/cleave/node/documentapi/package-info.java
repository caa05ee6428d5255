/**
 * The endpoints that write and get documents.
 *
 * <p>An <em>item</em> is one write as a caller names it, alone or in a bulk, and an <em>outcome</em> is what became of
 * it. An <em>address</em> is the collection and routing that an item's index name stands for.
 */
package io.cleave.node.documentapi;
