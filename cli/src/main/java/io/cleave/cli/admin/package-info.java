/** The commands that call the control plane's Rebalance API. */
package io.cleave.cli.admin;
