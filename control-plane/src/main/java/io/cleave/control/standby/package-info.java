/** Lets a control plane that stands by answer calls, by passing them to the one that leads. */
package io.cleave.control.standby;
