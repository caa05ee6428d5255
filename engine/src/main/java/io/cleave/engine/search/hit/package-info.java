/** Finds the best documents of a view, in an order that every node agrees on, and writes them as JSON. */
package io.cleave.engine.search.hit;
