package io.cleave.engine.search.query;

import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.JsonPaths;
import io.cleave.engine.support.json.Options;
import java.util.List;
import org.apache.lucene.util.BytesRef;

/** A {@code terms} query whose values are in a document. */
record TermsLookup(String field, DocumentAddress document) implements Unresolved {
    static Clause read(String field, Options options) {
        DocumentAddress document = new DocumentAddress(
                options.requiredString("index"),
                options.requiredString("id"),
                options.string("routing"),
                List.of(options.requiredString("path")));
        // Stored fields are read from the source.
        var _ = options.flag("store", false);
        options.done();
        return new TermsLookup(field, document);
    }

    @Override
    public Clause resolved(Lookups lookups) {
        BytesRef source = lookups.source(document);
        // The source has been cut down to the path.
        return new TermsClause(
                field,
                source == null
                        ? List.of()
                        : JsonPaths.scalarsIn(Json.read(source)).toList());
    }
}
