/** The control plane's state as one immutable value, and the draft in which the next one is made. */
package io.cleave.control.state;
