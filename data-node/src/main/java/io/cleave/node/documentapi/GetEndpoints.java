package io.cleave.node.documentapi;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.cluster.Rerouting;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.document.Documents;
import io.cleave.node.document.Found;
import io.cleave.node.format.Key;
import io.cleave.node.format.StoredDocument;
import io.cleave.node.http.BodyObject;
import io.cleave.node.http.Endpoints;
import io.cleave.node.http.Errors;
import io.cleave.node.http.Handler;
import io.cleave.node.http.Json;
import io.cleave.node.http.Request;
import io.cleave.node.http.Response;
import io.cleave.node.http.Routes;
import io.cleave.node.mapping.Mappings;
import io.cleave.node.names.Target;
import io.cleave.node.search.Matches;
import io.cleave.node.source.SourceFilter;
import io.cleave.node.source.SourceValues;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonGenerator;

/** Gets documents by id. */
@Component
final class GetEndpoints implements Endpoints {
    private static final int MAX_DOCUMENTS = 10_000;
    private static final int GETS_AT_ONCE = 32;

    private final Addresses addresses;
    private final Documents documents;
    private final Mappings mappings;
    private final Matches matches;

    /** What a look-up found in which collection. */
    private record Answer(
            Lookup lookup,
            DocumentCollection collection,
            @Nullable Found found) {}

    GetEndpoints(Addresses addresses, Documents documents, Mappings mappings, Matches matches) {
        this.addresses = addresses;
        this.documents = documents;
        this.mappings = mappings;
        this.matches = matches;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(this::get, "GET /{index}/_doc/{id}")
                .add(this::getSource, "GET /{index}/_source/{id}")
                .add(this::getMany, "GET,POST /_mget", "GET,POST /{index}/_mget");
    }

    private Handler.Work get(Request request) {
        Lookup lookup = lookup(request, request.list("stored_fields"));
        Function<Lookup, Answer> getter = getter(request);
        return () -> {
            Answer answer = getter.apply(lookup);
            return Response.json(answer.found == null ? 404 : 200, json -> write(json, answer));
        };
    }

    private Handler.Work getSource(Request request) {
        Lookup lookup = lookup(request, List.of());
        if (!lookup.shownSource().enabled()) {
            throw Errors.invalid("fetching source can not be disabled");
        }
        Function<Lookup, Answer> getter = getter(request);
        return () -> {
            Answer answer = getter.apply(lookup);
            Found found = answer.found;
            if (found == null || !mappings.of(answer.collection).showsSource()) {
                throw new CleaveException(
                        ErrorCode.RESOURCE_NOT_FOUND,
                        "%s not found [%s]/[%s]"
                                .formatted(found == null ? "Document" : "Source", lookup.index(), lookup.id()));
            }
            return Response.json(
                    200, lookup.shownSource().apply(found.document().source()));
        };
    }

    private static Lookup lookup(Request request, List<String> storedFields) {
        return new Lookup(
                request.variable("index"),
                request.variable("id"),
                request.string("routing"),
                Lookup.readVersion(request::string),
                SourceFilter.fromParameters(request::string),
                storedFields);
    }

    private Handler.Work getMany(Request request) {
        List<Lookup> lookups = readLookups(request);
        Function<Lookup, Answer> getter = getter(request);
        Function<Lookup, BytesRef> rendered = lookup -> {
            try {
                Answer answer = getter.apply(lookup);
                return Json.write(json -> write(json, answer));
            } catch (CleaveException failure) {
                return Json.write(json -> {
                    json.writeStartObject()
                            .writeStringProperty("_index", lookup.index())
                            .writeStringProperty("_id", lookup.id());
                    Errors.writeError(json.writeName("error"), failure);
                    json.writeEndObject();
                });
            }
        };
        return () -> Response.json(json -> {
            json.writeStartObject().writeArrayPropertyStart("docs");
            lookups.stream()
                    .gather(Gatherers.windowFixed(GETS_AT_ONCE))
                    .flatMap(window -> Futures.inParallel(window, rendered).stream())
                    .forEachOrdered(document -> {
                        // A short list of ids can ask for more than the heap holds.
                        request.charge(document.length);
                        Json.writeRaw(json, document);
                    });
            json.writeEndArray().writeEndObject();
        });
    }

    private static List<Lookup> readLookups(Request request) {
        String index = request.optionalVariable("index");
        String routing = request.string("routing");
        SourceFilter source = SourceFilter.fromParameters(request::string);
        List<String> storedFields = request.list("stored_fields");
        BodyObject body = new BodyObject("mget", request.bodyObject());
        List<Object> docs = new ArrayList<>(body.list("docs"));
        body.strings("ids").forEach(id -> docs.add(Map.of("_id", id)));
        body.requireFullyRead();
        if (docs.isEmpty() || docs.size() > MAX_DOCUMENTS) {
            throw Errors.invalid(
                    docs.isEmpty() ? "no documents to get" : "more than %d documents to get".formatted(MAX_DOCUMENTS));
        }
        List<Lookup> lookups = new ArrayList<>();
        for (Object each : docs) {
            BodyObject doc = new BodyObject("docs", each);
            String ownIndex = doc.has("_index") ? doc.string("_index") : index;
            String id = doc.string("_id");
            if (ownIndex == null || id == null) {
                throw Errors.invalid("%s is missing for doc %d".formatted(id == null ? "id" : "index", lookups.size()));
            }
            Object ownSource = doc.value("_source");
            lookups.add(new Lookup(
                    ownIndex,
                    id,
                    doc.has("routing") ? doc.string("routing") : routing,
                    Lookup.readVersion(doc::string),
                    ownSource == null ? source : SourceFilter.parse(ownSource),
                    doc.has("stored_fields") ? doc.strings("stored_fields") : storedFields));
            doc.requireFullyRead();
        }
        return lookups;
    }

    /** Reads the parameters that say how fresh an answer must be. */
    private Function<Lookup, Answer> getter(Request request) {
        // The primary answers a get, so a preference among copies has nothing to choose.
        request.string("preference");
        boolean realtime = request.flag("realtime", true);
        boolean refresh = request.flag("refresh", false);
        Deadline deadline = Deadline.after(Rerouting.PATIENCE);
        Map<String, CompletableFuture<Void>> refreshes = new ConcurrentHashMap<>();
        return lookup -> {
            Address address = addresses.forReading(lookup.index());
            DocumentCollection collection = address.collection();
            String routing = address.routing(lookup.id(), lookup.routing());
            if (refresh) {
                Futures.await(refreshes.computeIfAbsent(
                        collection.id(),
                        id -> CompletableFuture.runAsync(
                                () -> documents.refresh(id, deadline), Thread::startVirtualThread)));
            }
            Found found = realtime
                    ? documents.get(collection.id(), lookup.id(), routing, deadline)
                    : search(collection, List.of(), lookup.id(), routing);
            if (found != null && !address.confinement().isEmpty()) {
                // Only a search can apply a filter, so it must see this version first.
                Found searched = realtime ? search(collection, List.of(), lookup.id(), routing) : found;
                if (searched == null || !searched.stamp().equals(found.stamp())) {
                    documents.refresh(collection.id(), deadline);
                }
                found = search(collection, address.confinement(), lookup.id(), routing);
            }
            if (found != null
                    && lookup.version() >= 0
                    && lookup.version() != found.stamp().version()) {
                throw new CleaveException(
                        ErrorCode.VERSION_CONFLICT_ENGINE,
                        "[%s]: version conflict, current version [%d] is different than the one provided [%d]"
                                .formatted(lookup.id(), found.stamp().version(), lookup.version()));
            }
            return new Answer(lookup, collection, found);
        };
    }

    /** The document as of the last refresh. */
    private @Nullable Found search(
            DocumentCollection collection, List<Map<String, Object>> filters, String id, @Nullable String routing) {
        Key key = Key.of(id, routing);
        Target shard = new Target(collection, filters, Set.of(Objects.requireNonNullElse(routing, id)));
        // The shard may hold the same id under other routing values.
        try (Matches.Cursor cursor = matches.open(List.of(shard), Map.of("term", Map.of("_id", id)), GETS_AT_ONCE)) {
            return Stream.generate(cursor::next)
                    .takeWhile(batch -> !batch.isEmpty())
                    .flatMap(List::stream)
                    .filter(match -> Key.of(id, match.document().routing()).equals(key))
                    .map(match -> new Found(match.document(), match.stamp()))
                    .findFirst()
                    .orElse(null);
        }
    }

    private void write(JsonGenerator json, Answer answer) {
        json.writeStartObject()
                .writeStringProperty("_index", answer.collection.name())
                .writeStringProperty("_id", answer.lookup.id());
        Found found = answer.found;
        if (found == null) {
            json.writeBooleanProperty("found", false).writeEndObject();
            return;
        }
        StoredDocument document = found.document();
        Outcome.Done.writeToken(
                json.writeNumberProperty("_version", found.stamp().version()), found.stamp());
        if (document.routing() != null) {
            json.writeStringProperty("_routing", document.routing());
        }
        json.writeBooleanProperty("found", true);
        SourceFilter shown =
                mappings.of(answer.collection).showsSource() ? answer.lookup.shownSource() : SourceFilter.NONE;
        if (shown.enabled()) {
            Json.writeRaw(json.writeName("_source"), shown.apply(document.source()));
        }
        if (!answer.lookup.storedFields().isEmpty()) {
            Map<String, List<Object>> fields = SourceValues.stored(
                            mappings.of(answer.collection), answer.lookup.storedFields())
                    .read(document.source());
            if (!fields.isEmpty()) {
                json.writePOJOProperty("fields", fields);
            }
        }
        json.writeEndObject();
    }
}
