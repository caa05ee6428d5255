/** One seeded history: clients, an operator and faults, and the checks of the promises in docs/architecture.md. */
package io.cleave.simulation.history;
