/** The decisions that change the state. Each reads a draft and the reports, writes the draft, and does no I/O. */
package io.cleave.control.decision;
