package io.cleave.engine.schema.mapping;

import java.util.List;
import java.util.Map;
import org.apache.lucene.index.IndexableField;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** A field that reads its value from the parser, where a tree of it would cost too much. */
interface SelfReading {
    /** Adds the value at which the parser stands. If that settles options which its definition lacks, it returns those instead. */
    @Nullable
    Map<String, Object> read(JsonParser parser, List<IndexableField> document);
}
