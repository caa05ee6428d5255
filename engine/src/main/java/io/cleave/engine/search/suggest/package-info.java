/**
 * The {@code suggest} of a search. Each part gathers what it knows of a text, and the coordinator chooses from what all have
 * gathered, so suggestions do not depend on the layout.
 */
package io.cleave.engine.search.suggest;
