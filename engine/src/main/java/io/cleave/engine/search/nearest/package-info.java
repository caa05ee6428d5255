/** Finds the vectors that are nearest to one, among all the segments of a view at once. */
package io.cleave.engine.search.nearest;
