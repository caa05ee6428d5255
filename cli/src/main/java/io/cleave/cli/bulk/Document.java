package io.cleave.cli.bulk;

import org.jspecify.annotations.Nullable;

/** The source is a JSON object on one line. */
public record Document(
        Place place, @Nullable String id, @Nullable String routing, String source) {}
