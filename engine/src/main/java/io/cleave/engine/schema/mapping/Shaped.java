package io.cleave.engine.schema.mapping;

import java.util.List;
import org.apache.lucene.geo.Component2D;

/** A field whose values are shapes on the earth. */
public interface Shaped {
    /** The parts of the shapes among what a source has under the field's name. A malformed value has none. */
    List<Component2D> partsIn(Object json);
}
