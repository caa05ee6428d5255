/**
 * Scripts in Painless, and templates in Mustache. A {@link io.cleave.engine.script.Script} is compiled once for each
 * kind of {@link io.cleave.engine.script.Execution}, which gives it its variables and functions.
 */
package io.cleave.engine.script;
