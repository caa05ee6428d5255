package io.cleave.node.rest.documents;

import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.schema.source.SourceValues;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.documents.Addresses;
import io.cleave.node.coordination.documents.Getter;
import io.cleave.node.coordination.documents.Getter.Answer;
import io.cleave.node.coordination.documents.ItemResult;
import io.cleave.node.coordination.documents.Lookup;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.coordination.search.Matches;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.storage.document.Found;
import io.cleave.node.storage.index.Mappings;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import org.apache.lucene.util.BytesRef;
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

    GetEndpoints(Addresses addresses, Documents documents, Mappings mappings, Matches matches) {
        this.addresses = addresses;
        this.documents = documents;
        this.mappings = mappings;
        this.matches = matches;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.READ, this::get, "GET /{index}/_doc/{id}")
                .add(Need.READ, this::getSource, "GET /{index}/_source/{id}")
                .add(Need.READ, this::getMany, "GET,POST /_mget", "GET,POST /{index}/_mget");
    }

    private Handler.Work get(Request request) {
        Lookup lookup = lookup(request, request.list("stored_fields"));
        Getter getter = getter(request);
        return () -> {
            Answer answer = getter.get(lookup);
            return Response.json(answer.found() == null ? 404 : 200, json -> write(json, answer));
        };
    }

    private Handler.Work getSource(Request request) {
        Lookup lookup = lookup(request, List.of());
        if (!lookup.shownSource().enabled()) {
            throw Errors.invalid("fetching source can not be disabled");
        }
        Getter getter = getter(request);
        return () -> {
            Answer answer = getter.get(lookup);
            Found found = answer.found();
            if (found == null || !mappings.of(answer.collection()).showsSource()) {
                throw new CleaveException(
                        ErrorCode.RESOURCE_NOT_FOUND,
                        "%s not found [%s]/[%s]"
                                .formatted(found == null ? "Document" : "Source", lookup.index(), lookup.id()));
            }
            return Response.json(
                    200,
                    lookup.shownSource()
                            .within(mappings.of(answer.collection()))
                            .apply(found.document().source()));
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
        Getter getter = getter(request);
        return () -> Response.json(json -> {
            json.writeStartObject().writeArrayPropertyStart("docs");
            lookups.stream()
                    .gather(Gatherers.windowFixed(GETS_AT_ONCE))
                    .forEachOrdered(window -> MemoryAccount.temporarily(() -> {
                        Iterator<Lookup> asked = window.iterator();
                        for (Supplier<Answer> answer : getter.get(window)) {
                            BytesRef document = render(asked.next(), answer);

                            Json.writeRaw(json, document);
                        }
                        return json;
                    }));
            json.writeEndArray().writeEndObject();
        });
    }

    private BytesRef render(Lookup lookup, Supplier<Answer> outcome) {
        try {
            Answer answer = outcome.get();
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
    }

    private static List<Lookup> readLookups(Request request) {
        String index = request.optionalVariable("index");
        String routing = request.string("routing");
        SourceFilter source = SourceFilter.fromParameters(request::string);
        List<String> storedFields = request.list("stored_fields");
        Options body = Options.body("mget", request.bodyObject());
        List<Object> docs = new ArrayList<>(body.list("docs"));
        body.strings("ids").forEach(id -> docs.add(Map.of("_id", id)));
        body.done();
        if (docs.isEmpty() || docs.size() > MAX_DOCUMENTS) {
            throw Errors.invalid(
                    docs.isEmpty() ? "no documents to get" : "more than %d documents to get".formatted(MAX_DOCUMENTS));
        }
        List<Lookup> lookups = new ArrayList<>();
        for (Object each : docs) {
            Options doc = Options.body("docs", each);
            String ownIndex = doc.has("_index") ? doc.string("_index") : index;
            String id = doc.string("_id");
            if (ownIndex == null || id == null) {
                throw Errors.invalid("%s is missing for doc %d".formatted(id == null ? "id" : "index", lookups.size()));
            }
            Object ownSource = doc.take("_source");
            lookups.add(new Lookup(
                    ownIndex,
                    id,
                    doc.has("routing") ? doc.joined("routing") : routing,
                    Lookup.readVersion(doc::string),
                    ownSource == null ? source : SourceFilter.parse(ownSource),
                    doc.has("stored_fields") ? doc.strings("stored_fields") : storedFields));
            doc.done();
        }
        return lookups;
    }

    private Getter getter(Request request) {
        // The primary answers a get, so a preference among copies has nothing to choose.
        request.string("preference");
        return new Getter(
                addresses, documents, matches, request.flag("realtime", true), request.flag("refresh", false));
    }

    private void write(JsonGenerator json, Answer answer) {
        json.writeStartObject()
                .writeStringProperty("_index", answer.collection().name())
                .writeStringProperty("_id", answer.lookup().id());
        Found found = answer.found();
        if (found == null) {
            json.writeBooleanProperty("found", false).writeEndObject();
            return;
        }
        StoredDocument document = found.document();
        ItemResult.Done.writeToken(
                json.writeNumberProperty("_version", found.stamp().version()), found.stamp());
        if (document.routing() != null) {
            json.writeStringProperty("_routing", document.routing());
        }
        json.writeBooleanProperty("found", true);
        SourceFilter shown = answer.lookup().shownSource().within(mappings.of(answer.collection()));
        if (shown.enabled()) {
            Json.writeRaw(json.writeName("_source"), shown.apply(document.source()));
        }
        if (!answer.lookup().storedFields().isEmpty()) {
            Map<String, List<Object>> fields = SourceValues.stored(
                            mappings.of(answer.collection()), answer.lookup().storedFields())
                    .read(document.source());
            if (!fields.isEmpty()) {
                json.writePOJOProperty("fields", fields);
            }
        }
        json.writeEndObject();
    }
}
