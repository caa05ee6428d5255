/** What the control plane measures of the cluster: meters for a monitor, and the recent past for the console. */
package io.cleave.control.observing;
