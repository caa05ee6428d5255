/**
 * What a compiled script calls. It holds no reference to a class of its own: every method, field and constructor comes
 * from the {@link io.cleave.engine.script.runtime.Allowlist}, and whatever can take long or grow reports to a {@link
 * io.cleave.engine.script.runtime.Meter}.
 */
package io.cleave.engine.script.runtime;
