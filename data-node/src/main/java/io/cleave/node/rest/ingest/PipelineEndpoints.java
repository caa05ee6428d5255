package io.cleave.node.rest.ingest;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Entries;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.IndexSettings;
import io.cleave.node.coordination.catalog.Names;
import io.cleave.node.coordination.ingest.Event;
import io.cleave.node.coordination.ingest.Incoming;
import io.cleave.node.coordination.ingest.Pipeline;
import io.cleave.node.coordination.ingest.Pipelines;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.Acknowledged;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Stores pipelines, and tries them on documents that are not written. */
@Component
final class PipelineEndpoints implements Endpoints {
    private static final int STEP_BYTES = 512;

    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_SIMULATED = 1000;

    private final Topologies topologies;
    private final Catalog catalog;
    private final Pipelines pipelines;

    PipelineEndpoints(Topologies topologies, Catalog catalog, Pipelines pipelines) {
        this.topologies = topologies;
        this.catalog = catalog;
        this.pipelines = pipelines;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ADMINISTER, this::put, "PUT /_ingest/pipeline/{id}")
                .add(Need.ADMINISTER, this::get, "GET /_ingest/pipeline", "GET /_ingest/pipeline/{id}")
                .add(Need.ADMINISTER, this::delete, "DELETE /_ingest/pipeline/{id}")
                .add(
                        Need.ADMINISTER,
                        this::simulate,
                        "GET,POST /_ingest/pipeline/_simulate",
                        "GET,POST /_ingest/pipeline/{id}/_simulate");
    }

    private Handler.Work put(Request request) {
        String id = request.variable("id");
        Names.checkEntry(id, "pipeline");
        if (request.requiredBody().length > MAX_BYTES) {
            throw Errors.illegalArgument("a pipeline may take at most %d bytes".formatted(MAX_BYTES));
        }
        Map<String, Object> definition = request.bodyObject();
        var _ = Pipeline.parse(id, definition);
        if (!request.has("if_version")) {
            return Acknowledged.change(
                    catalog, request, _ -> List.of(new Edit.PutEntry(Pipelines.ENTRY_PREFIX + id, definition)));
        }
        long expected = request.number("if_version", 0);
        Map<String, Object> next = new LinkedHashMap<>(definition);
        if (next.putIfAbsent("version", expected + 1) instanceof Number version && version.longValue() == expected) {
            throw Errors.illegalArgument(
                    "cannot update pipeline [%s] with the same version [%d]".formatted(id, expected));
        }
        return Acknowledged.change(catalog, request, topology -> {
            Object current = Entries.under(topology, Pipelines.ENTRY_PREFIX)
                    .getOrDefault(id, Map.of())
                    .get("version");
            if (!(current instanceof Number version && version.longValue() == expected)) {
                throw Errors.illegalArgument(
                        "version conflict, required version [%d] for pipeline [%s] but current version is [%s]"
                                .formatted(expected, id, current));
            }
            return List.of(new Edit.PutEntry(Pipelines.ENTRY_PREFIX + id, next));
        });
    }

    private Map<String, Map<String, Object>> selected(Topology topology, @Nullable String ids) {
        Map<String, Map<String, Object>> found = Entries.under(topology, Pipelines.ENTRY_PREFIX);
        found.keySet().removeIf(id -> !Patterns.of(ids).select(id));
        return found;
    }

    private Handler.Work get(Request request) {
        CommonParameters.readLocally(request);
        return () -> {
            Map<String, ?> found = selected(topologies.current(), request.optionalVariable("id"));
            return Response.of(found.isEmpty() ? 404 : 200, found);
        };
    }

    private Handler.Work delete(Request request) {
        String ids = request.variable("id");
        return Acknowledged.change(catalog, request, topology -> {
            Set<String> found = selected(topology, ids).keySet();
            if (found.isEmpty() && !ids.equals("*")) {
                throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "pipeline [%s] is missing".formatted(ids));
            }
            topology.published().forEach(collection -> refuseIfUsed(collection, found));
            return found.stream()
                    .<Edit>map(id -> new Edit.RemoveEntry(Pipelines.ENTRY_PREFIX + id))
                    .toList();
        });
    }

    private static void refuseIfUsed(DocumentCollection collection, Set<String> ids) {
        for (String setting : List.of(IndexSettings.DEFAULT_PIPELINE, IndexSettings.FINAL_PIPELINE)) {
            if (collection.definition().settings().get(setting) instanceof String id && ids.contains(id)) {
                throw Errors.illegalArgument("pipeline [%s] cannot be deleted: it is the [%s] of [%s]"
                        .formatted(id, setting, collection.name()));
            }
        }
    }

    private Handler.Work simulate(Request request) {
        String id = request.optionalVariable("id");
        boolean verbose = request.flag("verbose", false);
        Options body = new Options("simulate", Json.readObject(request.requiredBody()), ErrorCode.PARSE);
        Pipeline pipeline =
                id == null ? Pipeline.parse("_simulate_pipeline", body.required("pipeline")) : pipelines.named(id);
        List<Incoming> documents =
                body.list("docs").stream().map(PipelineEndpoints::document).toList();
        body.done();
        if (documents.isEmpty() || documents.size() > MAX_SIMULATED) {
            throw Errors.illegalArgument("must specify from 1 to %d documents in [docs]".formatted(MAX_SIMULATED));
        }
        return () -> Response.of(Map.of(
                "docs",
                documents.stream()
                        .map(document -> simulate(pipeline, document, verbose))
                        .toList()));
    }

    private static Incoming document(Object json) {
        Options options = new Options("docs", json, ErrorCode.PARSE);
        Object source = options.required("_source");
        Incoming document = new Incoming(
                options.string("_index", "_index"),
                options.string("_id", "_id"),
                options.string("_routing"),
                Json.write(out -> out.writePOJO(source)));
        options.done();
        return document;
    }

    /** Null for a document that is dropped. */
    private @Nullable Map<String, Object> simulate(Pipeline pipeline, Incoming document, boolean verbose) {
        List<Map<String, Object>> steps = new ArrayList<>();
        Map<String, Object> outcome;
        try {
            Event event = new Event(document, pipelines);
            pipeline.run(
                    event,
                    verbose
                            ? (step, ran, failure) -> steps.add(describe(step, ran, failure, event))
                            : Pipeline.Observer.NONE);
            outcome = event.fate() == Event.Fate.DROPPED ? null : Map.of("doc", shown(event));
        } catch (CleaveException failure) {
            if (failure.code().status() != 400) {
                throw failure;
            }
            outcome = Map.of("error", error(failure));
        }
        return verbose && !steps.isEmpty() ? Map.of("processor_results", steps) : outcome;
    }

    private static Map<String, Object> describe(
            Pipeline.Step step, boolean ran, @Nullable CleaveException failure, Event event) {
        MemoryAccount.current().charge(STEP_BYTES);
        Map<String, Object> about = new LinkedHashMap<>(Map.of("processor_type", step.type()));
        about.compute("tag", (_, _) -> step.tag());
        about.compute("description", (_, _) -> step.description());
        if (step.condition() != null) {
            about.put(
                    "if",
                    Map.of("condition", requireNonNullElse(step.condition().source(), ""), "result", ran));
        }
        if (!ran || event.fate() == Event.Fate.DROPPED) {
            about.put("status", ran ? "dropped" : "skipped");
            return about;
        }
        about.put("status", failure == null ? "success" : step.ignoresFailure() ? "error_ignored" : "error");
        if (failure != null && !step.ignoresFailure()) {
            about.put("error", error(failure));
            return about;
        }
        if (failure != null) {
            about.put("ignored_error", Map.of("error", error(failure)));
        }
        if (!step.type().equals("pipeline")) {
            about.put("doc", shown(event));
        }
        return about;
    }

    private static Map<String, Object> error(CleaveException failure) {
        return Json.readObject(Json.write(json -> Errors.writeError(json, failure)));
    }

    private static Map<String, Object> shown(Event event) {
        Incoming document = event.toDocument();

        Map<String, Object> shown = new LinkedHashMap<>(Map.of("_index", document.index()));
        shown.compute("_id", (_, _) -> document.id());
        shown.compute("_routing", (_, _) -> document.routing());
        shown.put("_source", Json.readObject(document.source()));
        shown.put("_ingest", new LinkedHashMap<>(event.ingest()));
        return shown;
    }
}
