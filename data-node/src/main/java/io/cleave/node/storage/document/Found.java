package io.cleave.node.storage.document;

import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;

/** A document as the last acknowledged write left it. */
public record Found(StoredDocument document, Stamp stamp) {}
