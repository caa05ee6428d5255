/** What the simulated processes run on: one thread that runs all of theirs, a clock, disks and a network. Every choice comes from one seed. */
package io.cleave.simulation.machine;
