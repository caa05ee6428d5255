/** Dense vectors: how they are read, compared and stored. A vector is a {@code float[]} or a {@code byte[]}, held as a {@link Vector}. */
package io.cleave.engine.schema.vector;
