/** What the other layers are written with: JSON, dates, deadlines, memory accounts and a binary form. */
package io.cleave.engine.support;
