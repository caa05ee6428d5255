package io.cleave.cli.load;

import org.jspecify.annotations.Nullable;

/** Takes the records of a file, in order. */
interface Sink {
    /** The source is a JSON object on one line. */
    record Document(
            Place place, @Nullable String id, @Nullable String routing, String source) {}

    void accept(Document document);

    void reject(Place place, String reason);
}
