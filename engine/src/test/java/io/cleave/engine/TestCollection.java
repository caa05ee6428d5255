package io.cleave.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static tools.jackson.core.json.JsonReadFeature.ALLOW_SINGLE_QUOTES;
import static tools.jackson.core.json.JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.schema.format.KeysOutside;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.mapping.DocumentParser;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.WriterSetup;
import io.cleave.engine.search.query.DocumentAddress;
import io.cleave.engine.search.run.Findings;
import io.cleave.engine.search.run.PageFetch;
import io.cleave.engine.search.run.Part;
import io.cleave.engine.search.run.PartSearch;
import io.cleave.engine.search.run.PartTask;
import io.cleave.engine.search.run.Reduction;
import io.cleave.engine.search.run.SearchFlow;
import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.search.segment.Statistics;
import io.cleave.engine.search.segment.TermFacts;
import io.cleave.engine.search.segment.TimeLimit;
import io.cleave.engine.search.segment.View;
import io.cleave.engine.search.segment.Views;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.hash.HashRange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * A collection in memory, which answers a search as a cluster does: its shards are searched apart, and every message passes through
 * its codec. JSON may leave out the quotes of names, and use single ones for strings.
 *
 * <pre>{@code
 * TestCollection pets = TestCollection.of("{name: {type: 'keyword'}}", "{name: 'Rex'}", "{name: 'Tom'}");
 * assertThat(ids(pets.search("{query: {term: {name: 'Tom'}}}"))).containsExactly(1);
 * }</pre>
 *
 * <p>A document's id is its position. It is routed by that, or by its property {@code _routing}, which is taken out.
 */
public final class TestCollection {
    public static final String NAME = "test";
    private static final JsonMapper RELAXED = JsonMapper.builder()
            .enable(ALLOW_SINGLE_QUOTES, ALLOW_UNQUOTED_PROPERTY_NAMES)
            .build();

    private final List<StoredDocument> documents;
    private final Mapping mapping;
    private final List<DirectoryReader> shards;
    private final List<Map<String, Object>> filters;

    private TestCollection(
            List<StoredDocument> documents,
            Mapping mapping,
            List<DirectoryReader> shards,
            List<Map<String, Object>> filters) {
        this.documents = documents;
        this.mapping = mapping;
        this.shards = shards;
        this.filters = filters;
    }

    /** One shard, with these {@code properties} and whatever the documents add. */
    public static TestCollection of(String properties, String... documents) {
        return of(properties, List.of(documents));
    }

    public static TestCollection of(String properties, List<String> documents) {
        return of("{}", "{properties: %s}".formatted(properties), documents);
    }

    /** The settings are flat, by their full names. */
    public static TestCollection of(String settings, String mappings, List<String> sources) {
        Mapping mapping = Mapping.of(object(settings), object(mappings));
        List<StoredDocument> documents = new ArrayList<>();
        for (String relaxed : sources) {
            ObjectNode json = (ObjectNode) json(relaxed);
            JsonNode routing = json.remove("_routing");
            BytesRef source = new BytesRef(json.toString());
            documents.add(new StoredDocument(
                    Integer.toString(documents.size()), routing == null ? null : routing.asString(), source));
            mapping = mapping.extendedFor(source);
        }
        return new TestCollection(documents, mapping, List.of(), List.of()).resharded(1, false);
    }

    /** The same documents in other shards. Unsettled shards also hold all other documents, deleted, as they do after a split. */
    public TestCollection resharded(int count, boolean unsettled) {
        DirectoryReader source = unsettled ? index(HashRange.ALL) : null;
        return new TestCollection(
                documents,
                mapping,
                HashRange.ALL.split(count).stream()
                        .map(range -> unsettled ? inherit(source, range) : index(range))
                        .toList(),
                filters);
    }

    /** The collection as an alias with this filter shows it. */
    public TestCollection filteredBy(String query) {
        return new TestCollection(documents, mapping, shards, List.of(object(query)));
    }

    public Mapping mapping() {
        return mapping;
    }

    private IndexWriter writer() throws IOException {
        return new IndexWriter(
                new ByteBuffersDirectory(),
                WriterSetup.config(() -> mapping, () -> mapping)
                        .setMergePolicy(NoMergePolicy.INSTANCE)
                        .setMaxBufferedDocs(2 + documents.size() / 2));
    }

    private DirectoryReader inherit(DirectoryReader source, HashRange range) {
        try (IndexWriter writer = writer()) {
            writer.addIndexes(source.directory());
            writer.deleteDocuments(KeysOutside.of(range));
            writer.commit();
            return DirectoryReader.open(writer.getDirectory());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private DirectoryReader index(HashRange range) {
        try (IndexWriter writer = writer()) {
            for (StoredDocument document : documents) {
                Key key = Key.of(document.id(), document.routing());
                if (key.isIn(range)) {
                    List<List<IndexableField>> block = DocumentParser.parse(mapping, document.source(), false)
                            .document()
                            .routedBy(document.routing())
                            .complete(key, new Stamp(1, Long.parseLong(document.id()), 1), document.encode());
                    writer.addDocuments(block);
                }
            }
            writer.commit();
            return DirectoryReader.open(writer.getDirectory());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    public JsonNode search(String body) {
        SearchResult result = flow().run(SearchRequest.of(object(body)));
        return JsonMapper.shared()
                .readTree(Json.write(json -> {
                            result.write(
                                    json.writeStartObject(), new SearchResult.Style(false, false, System.nanoTime()));
                            json.writeEndObject();
                        })
                        .utf8ToString());
    }

    /** The answer, once three shards have given the same. The search must have a total order, since ties are broken by shard. */
    public JsonNode searchOnAnyLayout(String body) {
        ObjectNode answer = ((ObjectNode) search(body)).remove(List.of("took", "_shards"));
        assertThat((JsonNode) ((ObjectNode) resharded(3, false).search(body)).remove(List.of("took", "_shards")))
                .as("in three shards")
                .isEqualTo(answer);
        return answer;
    }

    /** The ids that a query matches, in order, once shards that have just been split have found the same. */
    public List<Integer> find(String query) {
        String body = "{query: %s, size: 1000, sort: '_seq_no'}".formatted(query);
        List<Integer> ids = ids(search(body));
        assertThat(ids(resharded(3, true).search(body))).as("after a split").isEqualTo(ids);
        return ids;
    }

    private @Nullable BytesRef sourceOf(DocumentAddress address) {
        return documents.stream()
                .filter(document -> document.id().equals(address.id()))
                .map(StoredDocument::source)
                .findAny()
                .orElse(null);
    }

    /** For searches whose answers are not JSON. */
    public SearchFlow flow() {
        return new SearchFlow(this::sourceOf, task -> {
            Statistics statistics = Statistics.empty();
            parts().forEach(part -> statistics.add(on(part, task, PartSearch::statistics)));
            return run(task.scoringWith(Map.of(NAME, statistics)));
        });
    }

    /** Unsettled shards are searched in pairs, as siblings on one node are. */
    private List<Part> parts() {
        return IntStream.range(0, shards.size())
                .mapToObj(rank -> new Part.Slot(rank, rank, 1.0 / shards.size()))
                .gather(Gatherers.windowFixed(shards.stream().anyMatch(IndexReader::hasDeletions) ? 2 : 1))
                .map(slots -> new Part(NAME, filters, slots, null))
                .toList();
    }

    private SearchResult run(PartTask task) {
        task.request().checkWindow(mapping, false);
        Reduction reduction = new Reduction(task.request(), task.aggregations(List.of(mapping)), Integer.MAX_VALUE);
        parts().forEach(part ->
                reduction.add(carry(Findings.CODEC, on(part, task, search -> search.query(part.share(), () -> part)))));
        SearchResult result = new SearchResult(task.request(), reduction, List.of());
        PageFetch fetch = new PageFetch(result);
        parts().forEach(part -> fetch.accept(on(part, task.with(fetch.wantedFrom(part), false), PartSearch::fetch)));
        return result;
    }

    private <A> A on(Part part, PartTask task, IOFunction<PartSearch, A> step) {
        PartTask sent = carry(PartTask.CODEC, task);
        try {
            View view = new Views()
                    .of(part.slots().stream()
                            .map(slot -> shards.get(slot.rank()))
                            .toList());
            return PartSearch.run(
                    sent,
                    part,
                    view,
                    new TermFacts(view.cores(), sent.statisticsOf(NAME)),
                    sent.contextFor(mapping, NAME),
                    new TimeLimit(Deadline.NEVER, () -> {}),
                    step);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static <T> T carry(Codec<T> codec, T value) {
        WireWriter out = new WireWriter();
        codec.write(out, value);
        return codec.read(new WireReader(out.toBytes()));
    }

    public static JsonNode json(String relaxed) {
        return RELAXED.readTree(relaxed);
    }

    public static Map<String, Object> object(String relaxed) {
        return Json.readObject(new BytesRef(json(relaxed).toString()));
    }

    public static List<Integer> ids(JsonNode answer) {
        return answer.at("/hits/hits")
                .valueStream()
                .map(hit -> Integer.valueOf(hit.get("_id").asString()))
                .toList();
    }
}
