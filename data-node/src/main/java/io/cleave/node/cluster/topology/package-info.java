/**
 * A node's place in its cluster: the topology that it holds, and its link to the control plane.
 *
 * <p>The node <em>watches</em> for new versions and <em>reports</em> its cores. It needs neither to go on serving: the
 * topology is on its disk, and peers pass newer versions to each other.
 */
package io.cleave.node.cluster.topology;
