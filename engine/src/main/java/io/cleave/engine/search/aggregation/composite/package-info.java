/** The composite aggregation, which pages through all combinations of some values. */
package io.cleave.engine.search.aggregation.composite;
