package io.cleave.engine.search.query;

import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * What the queries of one search refer to. The coordinator asks for each thing once, and sends the answers with the search, so
 * that every shard rewrites its queries alike and none needs the caller's rights.
 */
public final class Lookups {
    /** For a query that is not part of a search, such as the filter of an alias. */
    public static final Lookups NONE = new Lookups(null);

    private static final int MAX_DOCUMENTS = 256;

    public static final Codec<Lookups> CODEC = new Codec<>(
            (out, lookups) -> out.writeList(lookups.sources.entrySet(), (_, known) -> {
                DocumentAddress.CODEC.write(out, known.getKey());
                out.writeOptional(known.getValue().orElse(null), WireWriter::writeBytes);
            }),
            in -> {
                Lookups lookups = new Lookups(null);
                for (int left = in.readIntNumber(); left > 0; left--) {
                    lookups.sources.put(
                            DocumentAddress.CODEC.read(in),
                            Optional.ofNullable(in.readOptional(WireReader::readBytes)));
                }
                return lookups;
            });

    private final Map<DocumentAddress, Optional<BytesRef>> sources = new HashMap<>();
    private @Nullable DocumentSource documents;

    private Lookups(@Nullable DocumentSource documents) {
        this.documents = documents;
    }

    /** Looks up everything that these queries refer to. */
    public static Lookups of(List<Clause> queries, DocumentSource documents) {
        Lookups lookups = new Lookups(documents);
        queries.forEach(query -> query.filledIn(lookups));
        lookups.documents = null;
        return lookups;
    }

    /** The parts of the source that the address names, or null if there is no such document. */
    @Nullable
    BytesRef source(DocumentAddress address) {
        Optional<BytesRef> known = sources.get(address);
        if (known == null) {
            if (documents == null) {
                throw Options.illegal("a query here cannot look up the document [%s]".formatted(address.id()));
            }
            if (sources.size() == MAX_DOCUMENTS) {
                throw Options.illegal("a search may look up at most %d documents".formatted(MAX_DOCUMENTS));
            }
            known = Optional.ofNullable(documents.sourceOf(address))
                    .map(new SourceFilter(true, address.paths(), List.of())::apply);
            sources.put(address, known);
        }
        return known.orElse(null);
    }
}
