package io.cleave.engine.schema.mapping;

import org.apache.lucene.util.BytesRef;

/** What lies around a value that is being indexed: its mapping, and the rest of its source. The action notes that the document must be routed. */
record Surroundings(Mapping mapping, BytesRef source, Runnable requireRouting) {}
