package io.cleave.node.coordination.search;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.search.run.SearchRequest;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.coordination.names.Selection;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Everything that a query matches, for the requests that count or change documents by query. */
@Component
public final class Matches {

    /** A document as the search saw it. */
    public record Match(DocumentCollection collection, StoredDocument document, Stamp stamp) {}

    private final Searches searches;

    Matches(Searches searches) {
        this.searches = searches;
    }

    /** The number of matches. A null query matches all. */
    public long count(Selection selection, @Nullable Object query) {
        return coverage(selection)
                .search(request(query, 0, false), SearchOptions.complete(), 0)
                .matches();
    }

    /**
     * Starts reading the matches as they are now. The cursor outlives a reshard, and must be closed.
     *
     * @param batchSize the most matches in a batch
     * @param withSources false to leave each match's source empty
     */
    public MatchCursor open(Selection selection, @Nullable Object query, int batchSize, boolean withSources) {
        PageSize pageSize = new PageSize(batchSize);
        Pager.Started started = pageSize.read(size -> Pager.start(
                coverage(selection),
                request(query, size, withSources),
                SearchOptions.complete(),
                MatchCursor.HOLD_MILLIS));
        return new MatchCursor(selection, started, pageSize, batchSize);
    }

    private Coverage.Live coverage(Selection selection) {
        return searches.live(selection::remaining, Preference.ANY, 0);
    }

    private static SearchRequest request(@Nullable Object query, int size, boolean withSources) {
        return SearchRequest.of(Map.of(
                "query",
                requireNonNullElse(query, Map.of("match_all", Map.of())),
                "size",
                size,
                "_source",
                withSources,
                "sort",
                "_doc",
                "track_total_hits",
                true,
                "version",
                true,
                "seq_no_primary_term",
                true));
    }
}
