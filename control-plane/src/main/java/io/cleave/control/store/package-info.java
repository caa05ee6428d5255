/**
 * The database: PostgreSQL, or an embedded H2 file, through the same entities and migrations.
 *
 * <p>The state is a row for each node, collection, entry, operation and task, so a change writes only what it touches.
 * A journal holds the hash of every topology version, and the bodies of the latest changes.
 */
package io.cleave.control.store;
