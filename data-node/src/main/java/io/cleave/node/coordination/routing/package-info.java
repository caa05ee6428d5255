/** Taking writes, gets and refreshes from any node to the primaries that own their keys, and again when those change. */
package io.cleave.node.coordination.routing;
