/** The values that aggregations read: those of a field, or of a script. */
package io.cleave.engine.search.aggregation.values;
