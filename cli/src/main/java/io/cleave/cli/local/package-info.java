/** A cluster on this machine: its folder, its processes, and the commands that start and stop them. */
package io.cleave.cli.local;
