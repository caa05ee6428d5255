/**
 * What users define: collections with their settings, mappings and aliases, and the templates that new ones start from.
 *
 * <p>A request is checked against this node's topology and becomes edits, which the control plane commits together. A
 * <em>blueprint</em> is the settings, mapping and aliases that a request or a template gives.
 */
package io.cleave.node.coordination.catalog;
