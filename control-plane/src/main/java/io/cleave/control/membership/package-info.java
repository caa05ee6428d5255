/** What the nodes have said, and which of them are live. None of it is stored: a new leader hears it all again. */
package io.cleave.control.membership;
