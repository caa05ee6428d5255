package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.vector.VectorIndex;
import io.cleave.engine.schema.vector.VectorSpace;

/** A field whose values are dense vectors. */
public interface Embedded {
    String name();

    VectorSpace space();

    VectorIndex index();
}
