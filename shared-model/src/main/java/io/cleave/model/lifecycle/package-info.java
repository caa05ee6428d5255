/**
 * What becomes of a collection as it ages.
 *
 * <p>A <em>policy</em> has <em>phases</em>, each with an age and some <em>actions</em>; one action of one phase is a
 * <em>step</em>. The control plane takes each collection through its steps, and stores how far it has come as its
 * <em>state</em>. A step that only a data node can carry out is published as a <em>chore</em>.
 */
package io.cleave.model.lifecycle;
