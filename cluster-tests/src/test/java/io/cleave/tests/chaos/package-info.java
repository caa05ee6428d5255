/** The fault harness: random faults and operations on real processes, under clients whose history is checked. */
package io.cleave.tests.chaos;
