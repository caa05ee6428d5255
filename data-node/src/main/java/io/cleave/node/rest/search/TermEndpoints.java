package io.cleave.node.rest.search;

import com.google.common.collect.ImmutableMap;
import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.search.term.TermProbe;
import io.cleave.engine.search.term.TermVectors;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.coordination.crosscluster.Coverages;
import io.cleave.node.coordination.documents.Addresses;
import io.cleave.node.coordination.documents.Getter;
import io.cleave.node.coordination.documents.Lookup;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.coordination.search.Matches;
import io.cleave.node.coordination.search.Preference;
import io.cleave.node.coordination.search.SearchOptions;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.storage.document.Found;
import io.cleave.node.storage.index.Mappings;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** {@code _termvectors}, {@code _mtermvectors} and {@code _terms_enum}. They count only the documents that the caller may see. */
@Component
final class TermEndpoints implements Endpoints {
    private static final int MAX_DOCUMENTS = 1000;
    private static final int MAX_TERMS = 10_000;
    private static final int LONGEST_PREFIX = 500;
    private static final List<String> IN_THE_URL = List.of(
            "positions",
            "offsets",
            "payloads",
            "term_statistics",
            "field_statistics",
            "routing",
            "version",
            "version_type",
            "realtime");

    private final Coverages coverages;
    private final Addresses addresses;
    private final Documents documents;
    private final Matches matches;
    private final Mappings mappings;

    /** A document that is given, or else one to get. */
    private record Wanted(
            Lookup lookup, boolean realtime, @Nullable BytesRef given, TermVectors vectors) {
        static Wanted read(Map<String, Object> common, Object own) {
            Map<String, Object> json = new HashMap<>(common);
            json.putAll(Options.body("docs", own).entries());
            Options options = Options.body("termvectors", json);
            Object given = options.take("doc");
            if (!options.has("_index") || (given == null && !options.has("_id"))) {
                throw Errors.invalid(options.has("_index") ? "id or doc is missing" : "index is missing");
            }
            Wanted wanted = new Wanted(
                    new Lookup(
                            options.requiredString("_index"),
                            options.string("_id", ""),
                            options.joined("routing"),
                            Lookup.readVersion(options::string),
                            null,
                            List.of()),
                    options.flag("realtime", true),
                    given == null ? null : Json.write(out -> out.writePOJO(given)),
                    TermVectors.read(options));
            options.done();
            // Each document has its own copy of the parameters that all share.
            MemoryAccount.current()
                    .charge(8L * wanted.vectors.fields().size()
                            + 64L * wanted.vectors.analyzers().size());
            return wanted;
        }
    }

    TermEndpoints(Coverages coverages, Addresses addresses, Documents documents, Matches matches, Mappings mappings) {
        this.coverages = coverages;
        this.addresses = addresses;
        this.documents = documents;
        this.matches = matches;
        this.mappings = mappings;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.READ, this::vectors, "GET,POST /{index}/_termvectors", "GET,POST /{index}/_termvectors/{id}")
                .add(Need.READ, this::manyVectors, "GET,POST /_mtermvectors", "GET,POST /{index}/_mtermvectors")
                .add(Need.READ, this::terms, "GET,POST /{index}/_terms_enum");
    }

    private static Map<String, Object> fromUrl(Request request) {
        Map<String, Object> json = new HashMap<>();
        IN_THE_URL.stream()
                .filter(request::has)
                .forEach(name -> json.put(name, SearchParameters.valueOf(request, name)));
        json.put("fields", request.list("fields"));
        json.compute("_index", (_, _) -> request.optionalVariable("index"));
        json.compute("_id", (_, _) -> request.optionalVariable("id"));
        // The primary answers a get, so a preference among copies has nothing to choose.
        var _ = request.string("preference");
        return json;
    }

    private Handler.Work vectors(Request request) {
        Wanted wanted = Wanted.read(fromUrl(request), request.bodyObject());
        return () -> Response.of(describe(wanted));
    }

    private Handler.Work manyVectors(Request request) {
        Map<String, Object> common = fromUrl(request);
        Options body = Options.body("mtermvectors", request.bodyObject());
        common.putAll(body.map("parameters"));
        List<Wanted> all = Stream.concat(
                        body.list("docs").stream(),
                        Stream.concat(body.strings("ids").stream(), request.list("ids").stream())
                                .map(id -> Map.of("_id", id)))
                .limit(MAX_DOCUMENTS + 1)
                .map(own -> Wanted.read(common, own))
                .toList();
        body.done();
        if (all.isEmpty() || all.size() > MAX_DOCUMENTS) {
            throw Errors.invalid("multi term vectors needs from 1 to %d documents".formatted(MAX_DOCUMENTS));
        }
        return () -> Response.json(json -> {
            json.writeStartObject().writeArrayPropertyStart("docs");
            all.forEach(wanted -> MemoryAccount.temporarily(() -> json.writePOJO(describeOrFail(wanted))));
            json.writeEndArray().writeEndObject();
        });
    }

    private Map<String, Object> describeOrFail(Wanted wanted) {
        try {
            return describe(wanted);
        } catch (CleaveException failure) {
            return ImmutableMap.of(
                    "_index", wanted.lookup.index(), "_id", wanted.lookup.id(), "error", Errors.asMap(failure));
        }
    }

    private Map<String, Object> describe(Wanted wanted) {
        long start = System.nanoTime();
        Getter.Answer got = wanted.given == null
                ? new Getter(addresses, documents, matches, wanted.realtime, false).get(wanted.lookup)
                : null;
        DocumentCollection collection =
                got == null ? addresses.forReading(wanted.lookup.index()).collection() : got.collection();
        Found found = got == null ? null : got.found();
        BytesRef source = found == null ? wanted.given : found.document().source();
        Map<String, Object> answer = new LinkedHashMap<>(Map.of("_index", collection.name()));
        if (got != null) {
            answer.put("_id", wanted.lookup.id());
        }
        answer.put("_version", found == null ? 0 : found.stamp().version());
        answer.put("found", source != null);
        if (source != null) {
            answer.put(
                    "term_vectors",
                    wanted.vectors.of(
                            source,
                            got != null,
                            mappings.of(collection),
                            probe -> coverages
                                    .live(wanted.lookup.index(), IndexOptions.DEFAULT, Preference.ANY)
                                    .search(SearchRequest.probing(probe, Map.of()), SearchOptions.complete(), 0)
                                    .terms()));
        }
        answer.put("took", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
        return answer;
    }

    private Handler.Work terms(Request request) {
        Options body = Options.body("terms_enum", request.bodyObject());
        String prefix = body.string("string", "");
        if (prefix.length() > LONGEST_PREFIX) {
            throw Errors.invalid("[string] may have at most %d characters".formatted(LONGEST_PREFIX));
        }
        int size = body.integer("size", 10, 1, MAX_TERMS);
        TermProbe probe = new TermProbe.Prefixed(
                body.requiredString("field"),
                prefix,
                body.flag("case_insensitive", false),
                body.string("search_after"),
                size);
        Map<String, Object> search = body.split("timeout").entries();
        search.compute("query", (_, _) -> body.take("index_filter"));
        body.done();
        SearchRequest probing = SearchRequest.probing(probe, search);
        IndexOptions options = CommonParameters.indexOptions(request);
        SearchOptions how = SearchParameters.options(request);
        return () -> {
            SearchResult result = coverages
                    .live(request.variable("index"), options, how.preference())
                    .search(probing, how, 0);
            List<String> terms = result.terms().texts();
            return Response.json(json -> {
                result.writeShards(json.writeStartObject());
                json.writePOJOProperty("terms", terms.subList(0, Math.min(size, terms.size())))
                        .writeBooleanProperty("complete", result.isComplete())
                        .writeEndObject();
            });
        };
    }
}
