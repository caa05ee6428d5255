/**
 * Sends large legal requests to nodes with small heaps. A new feature adds its largest request to {@link
 * io.cleave.tests.memory.LargeRequests}; {@link io.cleave.tests.memory.RouteSweep} finds its routes by itself.
 */
package io.cleave.tests.memory;
