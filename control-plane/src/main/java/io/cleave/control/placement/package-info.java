/**
 * Decides where cores go. Everything here is a pure function from a {@link io.cleave.control.placement.PlanInput} and a
 * request to a plan, or to a refusal with reasons.
 *
 * <p>A <em>rule</em> is hard: no plan breaks one. An <em>allocation strategy</em> ranks the layouts that the rules
 * allow. Among those that it ranks equal, the one that sends the fewest bytes between nodes wins.
 */
package io.cleave.control.placement;
