package io.cleave.cli.load;

import io.cleave.cli.bulk.Document;
import io.cleave.cli.bulk.Place;

/** Takes the records of a file, in order. */
interface Sink {
    void accept(Document document);

    void reject(Place place, String reason);
}
