package io.cleave.node.document;

import io.cleave.node.format.Stamp;
import io.cleave.node.format.StoredDocument;

/** A document as the last acknowledged write left it. */
public record Found(StoredDocument document, Stamp stamp) {}
