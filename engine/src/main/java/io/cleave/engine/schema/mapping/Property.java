package io.cleave.engine.schema.mapping;

/** What a name in a document is mapped to. */
public sealed interface Property permits MappedField, MappedObject {
    /** The whole path, with dots. */
    String name();

    String type();
}
