/**
 * The messages between data nodes and the control plane.
 *
 * <p>Nodes dial in, and are never commanded: they watch the topology, make it so, and report what is. A message that
 * comes late or twice is therefore harmless.
 */
package io.cleave.model.control;
