package io.cleave.engine.schema.mapping;

import java.util.List;

/** A field whose values are ranges of numbers or of dates. */
public interface Spanning {
    /** Both ends are included, and are as {@link ValueFormat#encode} gives them. An open one is the least or the greatest long. */
    record Ends(long first, long last) {}

    /** The ranges among what a source has under the field's name. */
    List<Ends> rangesIn(Object json);
}
