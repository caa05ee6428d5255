package io.cleave.node.rest.search;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.model.error.CleaveException;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.access.Gate;
import io.cleave.node.coordination.access.UserRates;
import io.cleave.node.coordination.search.AsyncSearches;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Duration;
import java.util.function.Function;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** {@code _async_search}. A search that still runs shows no partial results. */
@Component
final class AsyncSearchEndpoints implements Endpoints {
    private static final String TYPED_KEYS = "typed_keys";
    private static final Duration KEEP_ALIVE = Duration.ofHours(1);
    private static final BytesRef NOTHING_YET = new BytesRef("""
            {"took":0,"timed_out":false,"_shards":{"total":0,"successful":0,"skipped":0,"failed":0},\
            "hits":{"total":{"value":0,"relation":"gte"},"max_score":null,"hits":[]}}""");

    private final AsyncSearches searches;
    private final SearchEndpoints plain;
    private final UserRates rates;

    AsyncSearchEndpoints(AsyncSearches searches, SearchEndpoints plain, Gate gate) {
        this.rates = gate.rates();
        this.searches = searches;
        this.plain = plain;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.READ, this::submit, "POST /_async_search", "POST /{index}/_async_search")
                .add(Need.READ, request -> poll(request, true), "GET /_async_search/{id}")
                .add(Need.READ, request -> poll(request, false), "GET /_async_search/status/{id}")
                .add(Need.READ, this::delete, "DELETE /_async_search/{id}");
    }

    private Handler.Work submit(Request request) {
        Duration wait = request.time("wait_for_completion_timeout", Duration.ofSeconds(1));
        Duration keepAlive = request.time("keep_alive", KEEP_ALIVE);
        if (keepAlive.toSeconds() < 1) {
            throw Errors.invalid("[keep_alive] must be greater or equals than 1 second");
        }
        boolean keptIfDone = request.flag("keep_on_completion", false);
        boolean typedKeys = request.flag(TYPED_KEYS, false);
        Function<Cancellation, BytesRef> search = plain.detached(request);
        Function<Cancellation, BytesRef> work =
                cancellation -> rates.readingDetached(Caller.current(), () -> search.apply(cancellation));
        return () -> describe(searches.submit(work, typedKeys, wait, keepAlive, keptIfDone), true);
    }

    private Handler.Work poll(Request request, boolean withAnswer) {
        Duration wait = request.time("wait_for_completion_timeout", Duration.ZERO);
        Duration keepAlive = request.time("keep_alive", Duration.ZERO);
        boolean typedKeys = AsyncSearches.hasTypedKeys(request.variable("id"));
        if (request.flag(TYPED_KEYS, typedKeys) != typedKeys && withAnswer) {
            throw Errors.illegalArgument(
                    "the answer is written as its search asked, so [typed_keys] must be [%s] here too"
                            .formatted(typedKeys));
        }
        return () -> describe(searches.poll(request.variable("id"), wait, keepAlive), withAnswer);
    }

    private Handler.Work delete(Request request) {
        return () -> {
            searches.delete(request.variable("id"));
            return Response.acknowledged();
        };
    }

    private static Response describe(AsyncSearches.Progress progress, boolean withAnswer) {
        AsyncSearches.End end = progress.end();
        CleaveException failure = end == null ? null : end.failure();
        if (failure != null && withAnswer) {
            throw failure;
        }
        BytesRef answer = end == null || end.answer() == null ? NOTHING_YET : end.answer();
        return Response.json(json -> {
            json.writeStartObject();
            if (progress.id() != null) {
                json.writeStringProperty("id", progress.id());
            }
            json.writeBooleanProperty("is_partial", end == null || failure != null)
                    .writeBooleanProperty("is_running", end == null)
                    .writeNumberProperty("start_time_in_millis", progress.started())
                    .writeNumberProperty("expiration_time_in_millis", progress.expires());
            if (end != null) {
                json.writeNumberProperty("completion_time_in_millis", end.time());
            }
            if (end != null && !withAnswer) {
                json.writeNumberProperty(
                        "completion_status",
                        failure == null ? 200 : failure.code().status());
            }
            Json.writeRaw(
                    json.writeName(withAnswer ? "response" : "_shards"),
                    withAnswer ? answer : Json.properties(answer).getOrDefault("_shards", answer));
            json.writeEndObject();
        });
    }
}
