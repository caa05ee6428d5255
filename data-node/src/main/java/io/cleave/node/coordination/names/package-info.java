/**
 * From the names in a request to collections.
 *
 * <p>An <em>index expression</em> is a list of collection names, aliases and patterns with {@code *}, where a part that
 * starts with a minus takes away from the patterns before it. A <em>target</em> is a collection as an expression reaches
 * it: through an alias, that may be a part of its documents.
 */
package io.cleave.node.coordination.names;
