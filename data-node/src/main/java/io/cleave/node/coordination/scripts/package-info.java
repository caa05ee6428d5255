/** The scripts and search templates that a cluster stores. */
package io.cleave.node.coordination.scripts;
