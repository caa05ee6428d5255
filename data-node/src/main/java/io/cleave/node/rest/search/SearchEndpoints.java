package io.cleave.node.rest.search;

import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.node.coordination.crosscluster.Coverages;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.search.Coverage;
import io.cleave.node.coordination.search.Preference;
import io.cleave.node.coordination.search.Scrolls;
import io.cleave.node.coordination.search.SearchOptions;
import io.cleave.node.coordination.search.Searches;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.core.JsonGenerator;

/** {@code _search}, {@code _msearch} and {@code _count}. */
@Component
final class SearchEndpoints implements Endpoints {
    private static final int MAX_SEARCHES = 1000;
    private static final int CONCURRENT_SEARCHES = 8;

    private final Coverages coverages;
    private final Scrolls scrolls;
    private final SearchTemplates templates;

    SearchEndpoints(Coverages coverages, Scrolls scrolls, SearchTemplates templates) {
        this.templates = templates;
        this.coverages = coverages;
        this.scrolls = scrolls;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(
                        Need.READ,
                        request -> search(request, request.body()),
                        "GET,POST /_search",
                        "GET,POST /{index}/_search")
                .add(
                        Need.READ,
                        request -> search(request, templates.search(request.requiredBody())),
                        "GET,POST /_search/template",
                        "GET,POST /{index}/_search/template")
                .add(
                        Need.READ,
                        request -> multiSearch(request, templates::search),
                        "GET,POST /_msearch/template",
                        "GET,POST /{index}/_msearch/template")
                .add(
                        Need.READ,
                        request -> multiSearch(request, body -> body),
                        "GET,POST /_msearch",
                        "GET,POST /{index}/_msearch")
                .add(Need.READ, this::count, "GET,POST /_count", "GET,POST /{index}/_count");
    }

    /** Where and how a search runs. */
    private record Reach(@Nullable String index, IndexOptions options, SearchOptions how) {
        static Reach of(Request request) {
            return new Reach(
                    request.optionalVariable("index"),
                    CommonParameters.indexOptions(request),
                    SearchParameters.options(request));
        }

        /** With what the header of one of several searches says. */
        Reach with(Options header) {
            IndexOptions expanded = options.expanding(header.strings("expand_wildcards").stream()
                    .flatMap(states -> Stream.of(states.split(",", -1)))
                    .toList());
            Reach reach = new Reach(
                    header.has("index") ? String.join(",", header.strings("index")) : index,
                    new IndexOptions(
                            header.flag("ignore_unavailable", options.ignoreUnavailable()),
                            header.flag("allow_no_indices", options.allowNoIndices()),
                            expanded.expandOpen(),
                            expanded.expandHidden()),
                    new SearchOptions(
                            header.has("routing") || header.has("preference")
                                    ? Preference.parse(header.string("routing"), header.string("preference"))
                                    : how.preference(),
                            header.has("search_type")
                                    ? SearchParameters.sharesStatistics(header.requiredString("search_type"))
                                    : how.sharedStatistics(),
                            header.has(SearchParameters.ALLOW_PARTIAL)
                                    ? (Boolean) header.flag(SearchParameters.ALLOW_PARTIAL, false)
                                    : how.allowsPartial(),
                            how.batchSize(),
                            how.cancellation()));
            header.acceptHints("request_cache", "ccs_minimize_roundtrips", "ignore_throttled");
            header.done();
            return reach;
        }
    }

    private Coverage.Live coverage(Reach reach) {
        return coverages.live(reach.index, reach.options, reach.how.preference());
    }

    private Handler.Work search(Request request, BytesRef body) {
        SearchResult.Style style = SearchParameters.style(request);
        Reach reach = Reach.of(request);
        SearchParameters.acceptHints(request);
        Duration keepAlive = request.has("scroll") ? request.time("scroll", Duration.ZERO) : null;
        SearchRequest search = SearchParameters.combine(
                body, SearchParameters.read(request), keepAlive != null, style.totalAsNumber());
        if (keepAlive != null && search.size() > 0 && request.flag("request_cache", false)) {
            throw Errors.invalid("[request_cache] cannot be used in a scroll context");
        }
        return () -> Response.json(
                200,
                keepAlive == null
                        ? answer(reach, search, style, _ -> {})
                        : scrolls.start(coverage(reach), boosting(search, reach), reach.how, keepAlive, style));
    }

    /** Reads a search that may go on after its request, and so has a cancellation of its own. */
    Function<Cancellation, BytesRef> detached(Request request) {
        SearchResult.Style style = SearchParameters.style(request);
        Reach reach = Reach.of(request);
        SearchParameters.acceptHints(request);
        SearchRequest search =
                SearchParameters.combine(request.body(), SearchParameters.read(request), false, style.totalAsNumber());
        return cancellation -> answer(
                new Reach(reach.index, reach.options, reach.how.endingWith(cancellation)), search, style, _ -> {});
    }

    private SearchRequest boosting(SearchRequest search, Reach reach) {
        return search.extras().boosts().isEmpty()
                ? search
                : search.boosting(name -> coverages.names(name, reach.options));
    }

    private BytesRef answer(Reach reach, SearchRequest given, SearchResult.Style style, Consumer<JsonGenerator> more) {
        SearchRequest search = boosting(given, reach);
        SearchRequest.PointInTime pit = search.pointInTime();
        if (pit == null && search.extras().sliced()) {
            throw Errors.invalid("[slice] can only be used with [scroll] or [point-in-time] requests");
        }
        if (pit != null && (reach.index != null || !reach.how.preference().equals(Preference.ANY))) {
            throw Errors.invalid("[indices], [routing] and [preference] cannot be used with point in time");
        }
        SearchResult result = pit == null
                ? coverage(reach).search(search, reach.how, 0)
                : coverages.held(pit.id()).search(search, reach.how, Searches.holdMillis(pit.keepAlive()));
        return Json.write(result.expectedBytes(), json -> {
            json.writeStartObject();
            if (pit != null) {
                json.writeStringProperty("pit_id", pit.id());
            }
            result.write(json, style);
            more.accept(json);
            json.writeEndObject();
        });
    }

    private Handler.Work multiSearch(Request request, UnaryOperator<BytesRef> bodies) {
        SearchResult.Style style = SearchParameters.style(request);
        Reach common = Reach.of(request);
        SearchParameters.acceptHints(request);
        List<BytesRef> lines = lines(request.requiredBody());
        List<Supplier<BytesRef>> each = new ArrayList<>();
        for (int i = 0; i + 1 < lines.size(); i += 2) {
            Reach reach =
                    common.with(Options.of("msearch", lines.get(i).length == 0 ? null : Json.readObject(lines.get(i))));
            SearchRequest search =
                    SearchParameters.combine(bodies.apply(lines.get(i + 1)), Map.of(), false, style.totalAsNumber());
            each.add(() -> answer(reach, search, style, json -> json.writeNumberProperty("status", 200)));
        }
        if (each.isEmpty() || (lines.size() % 2 == 1 && lines.getLast().length > 0)) {
            throw Errors.invalid("each search needs a line with its header and a line with its body");
        }
        return () -> Response.json(json -> {
            json.writeStartObject().writeArrayPropertyStart("responses");
            each.stream()
                    .gather(Gatherers.windowFixed(CONCURRENT_SEARCHES))
                    .forEachOrdered(some -> MemoryAccount.temporarily(() -> {
                        Futures.inParallel(some, SearchEndpoints::answerOrFailure)
                                .forEach(answer -> Json.writeRaw(json, answer));
                        return json;
                    }));
            json.writeEndArray()
                    .writeNumberProperty("took", TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - style.startNanos()))
                    .writeEndObject();
        });
    }

    private static BytesRef answerOrFailure(Supplier<BytesRef> search) {
        try {
            BytesRef answer = MemoryAccount.temporarily(search::get);
            MemoryAccount.current().charge(answer.bytes.length);
            return answer;
        } catch (CleaveException failure) {
            return Response.failure(failure).body();
        }
    }

    private static List<BytesRef> lines(BytesRef body) {
        List<BytesRef> lines = new ArrayList<>();
        int end = body.offset + body.length;
        for (int start = body.offset, at = start; at <= end && start < end; at++) {
            if (at == end || body.bytes[at] == '\n') {
                lines.add(new BytesRef(
                        body.bytes, start, at - start - (at > start && body.bytes[at - 1] == '\r' ? 1 : 0)));
                start = at + 1;
            }
            if (lines.size() > 2 * MAX_SEARCHES) {
                throw Errors.illegalArgument("a request may hold at most %d searches".formatted(MAX_SEARCHES));
            }
        }
        return lines;
    }

    private Handler.Work count(Request request) {
        Reach reach = Reach.of(request);
        request.flag("ignore_throttled", false);
        Map<String, Object> json = request.bodyObject();
        json.putAll(SearchParameters.read(request));
        Options others = Options.of("count", json);
        Stream.of("query", "min_score", "terminate_after").forEach(others::take);
        others.done();
        json.putAll(Map.of("size", 0, "track_total_hits", true));
        SearchRequest search = SearchRequest.of(json);
        return () -> {
            SearchResult result = coverage(reach).search(search, reach.how, 0);
            return Response.json(out -> {
                result.writeShards(out.writeStartObject().writeNumberProperty("count", result.matches()));
                result.writeTermination(out);
                out.writeEndObject();
            });
        };
    }
}
