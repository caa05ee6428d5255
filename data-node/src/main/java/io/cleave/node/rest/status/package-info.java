/** What a cluster tells of itself: its health, its nodes, its sizes, and the {@code _cat} tables. */
package io.cleave.node.rest.status;
