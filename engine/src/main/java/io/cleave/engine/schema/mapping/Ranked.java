package io.cleave.engine.schema.mapping;

import org.apache.lucene.index.Term;

/** A field whose value is a positive number that only adds to scores. */
public interface Ranked {
    /** The term whose frequency holds the number. */
    Term feature();

    /** False if the number's reciprocal is kept, so that a lower one scores higher. */
    boolean raisesScores();
}
