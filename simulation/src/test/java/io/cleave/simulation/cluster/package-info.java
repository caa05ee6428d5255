/** The product's own classes, wired into processes that run on the simulated machine. */
package io.cleave.simulation.cluster;
