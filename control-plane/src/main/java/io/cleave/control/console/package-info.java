/**
 * The console's pages. They read the published state; what they change goes through the Rebalance API or a data node's
 * API, with the rights of the user who is logged in, so the console can do nothing that {@code curl} could not.
 */
package io.cleave.control.console;
