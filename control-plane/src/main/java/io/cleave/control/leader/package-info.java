/**
 * The one thread that changes the state.
 *
 * <p>A <em>leadership</em> lasts from taking the lease until it is lost or the database fails. The next leadership reads the
 * state again, so nothing in memory is ever ahead of the disk.
 */
package io.cleave.control.leader;
