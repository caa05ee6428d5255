package io.cleave.node.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cleave.model.topology.Topology;
import io.cleave.node.format.Stamp;
import io.cleave.node.format.StoredDocument;
import io.cleave.node.http.Json;
import io.cleave.node.names.Target;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonParser;

/** Everything that a query matches, for the requests that count or change documents by query. */
@Component
public final class Matches {
    private static final long HOLD_MILLIS = Duration.ofMinutes(30).toMillis();

    /** A document as the search saw it. */
    public record Match(String collectionId, String index, StoredDocument document, Stamp stamp) {}

    private final Searches searches;

    Matches(Searches searches) {
        this.searches = searches;
    }

    /** The number of matches. A null query matches all. */
    public long count(List<Target> targets, @Nullable Object query) {
        return coverage(targets)
                .search(request(query, 0), SearchOptions.complete(), 0)
                .matches();
    }

    /** Starts reading the matches as they are now. The cursor outlives a reshard, and must be closed. */
    public Cursor open(List<Target> targets, @Nullable Object query, int batchSize) {
        return new Cursor(
                targets,
                Pager.start(coverage(targets), request(query, batchSize), SearchOptions.complete(), HOLD_MILLIS));
    }

    private Coverage.Live coverage(List<Target> targets) {
        return searches.live(topology -> under(topology, targets), Preference.ANY, 0);
    }

    private static List<Target> under(Topology topology, List<Target> targets) {
        return targets.stream()
                .map(target ->
                        new Target(topology.collection(target.collection().id()), target.filters(), target.routing()))
                .toList();
    }

    private static SearchRequest request(@Nullable Object query, int size) {
        return SearchRequest.of(Map.of(
                "query",
                requireNonNullElse(query, Map.of("match_all", Map.of())),
                "size",
                size,
                "sort",
                "_doc",
                "track_total_hits",
                true,
                "version",
                true,
                "seq_no_primary_term",
                true));
    }

    /** The matches, a batch at a time. One thread at a time may use it. */
    public static final class Cursor implements AutoCloseable {
        private final Map<String, String> collectionIds = new HashMap<>();
        private final Pager pager;
        private final long total;
        private @Nullable SearchResult unread;

        private Cursor(List<Target> targets, Pager.Started started) {
            targets.forEach(target -> collectionIds.put(
                    target.collection().name(), target.collection().id()));
            pager = started.pager();
            unread = started.first();
            total = started.first().matches();
        }

        public long total() {
            return total;
        }

        /** The next batch, which is empty at the end. */
        public List<Match> next() {
            SearchResult page = unread == null ? pager.next(HOLD_MILLIS) : unread;
            unread = null;
            return page.page().stream()
                    .map(hit -> read(requireNonNull(hit.json())))
                    .toList();
        }

        private Match read(BytesRef hit) {
            Map<String, String> scalars = new HashMap<>();
            BytesRef source = new BytesRef();
            try (JsonParser json = Json.parser(hit)) {
                json.nextToken();
                for (String name; (name = json.nextName()) != null; ) {
                    if (json.nextToken().isScalarValue()) {
                        scalars.put(name, json.getString());
                        continue;
                    }
                    int start = (int) json.currentTokenLocation().getByteOffset();
                    json.skipChildren();
                    if (name.equals("_source")) {
                        source = new BytesRef(
                                hit.bytes,
                                hit.offset + start,
                                (int) json.currentLocation().getByteOffset() - start);
                    }
                }
            }
            ToLongFunction<String> number = name -> Long.parseLong(requireNonNull(scalars.get(name)));
            String index = requireNonNull(scalars.get("_index"));
            return new Match(
                    requireNonNull(collectionIds.get(index)),
                    index,
                    new StoredDocument(requireNonNull(scalars.get("_id")), scalars.get("_routing"), source),
                    new Stamp(
                            number.applyAsLong("_version"),
                            number.applyAsLong("_seq_no"),
                            number.applyAsLong("_primary_term")));
        }

        @Override
        public void close() {
            pager.release();
        }
    }
}
