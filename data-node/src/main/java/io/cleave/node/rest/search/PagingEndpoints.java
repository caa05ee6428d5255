package io.cleave.node.rest.search;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.units.TimeValue;
import io.cleave.node.coordination.crosscluster.Coverages;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.search.Coverage;
import io.cleave.node.coordination.search.Preference;
import io.cleave.node.coordination.search.Scrolls;
import io.cleave.node.coordination.search.SearchOptions;
import io.cleave.node.coordination.search.SearchRun;
import io.cleave.node.coordination.search.Searches;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;

/** The later pages of scrolls, and the opening and closing of points in time. */
@Component
final class PagingEndpoints implements Endpoints {
    private final Coverages coverages;
    private final Scrolls scrolls;

    PagingEndpoints(Coverages coverages, Scrolls scrolls) {
        this.coverages = coverages;
        this.scrolls = scrolls;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.READ, this::scroll, "GET,POST /_search/scroll", "GET,POST /_search/scroll/{scroll_id}")
                .add(Need.READ, this::clearScrolls, "DELETE /_search/scroll", "DELETE /_search/scroll/{scroll_id}")
                .add(Need.READ, this::open, "POST /{index}/_pit")
                .add(Need.READ, this::close, "DELETE /_pit");
    }

    /** The ids in the body, or else in the URL. */
    private static List<String> scrollIds(Request request, Options body) {
        String inUrl = request.string("scroll_id", requireNonNullElse(request.optionalVariable("scroll_id"), ""));
        List<String> ids = body.has("scroll_id")
                ? body.strings("scroll_id")
                : inUrl.isEmpty() ? List.of() : List.of(inUrl.split(",", -1));
        body.done();
        if (ids.isEmpty()) {
            throw Errors.invalid("scrollId is missing");
        }
        return ids;
    }

    private Handler.Work scroll(Request request) {
        Options body = Options.of("scroll", request.bodyObject());
        String keepAlive = body.string("scroll", request.string("scroll", ""));
        String id = String.join(",", scrollIds(request, body));
        boolean totalAsNumber = request.flag("rest_total_hits_as_int", false);
        return () -> Response.json(
                200,
                scrolls.next(id, keepAlive.isEmpty() ? null : TimeValue.parse(keepAlive, "scroll"), totalAsNumber));
    }

    private Handler.Work clearScrolls(Request request) {
        List<String> ids = scrollIds(request, Options.of("clear_scroll", request.bodyObject()));
        return () -> freed(ids.stream().mapToLong(scrolls::clear).sum(), ids.contains("_all"));
    }

    private Handler.Work open(Request request) {
        IndexOptions options = CommonParameters.indexOptions(request);
        Preference preference = Preference.parse(request.string("routing"), request.string("preference"));
        SearchParameters.acceptHints(request);
        // It always holds every shard, which either value allows.
        request.flag(SearchParameters.ALLOW_PARTIAL, false);
        Options.of("pit", request.bodyObject()).done();
        if (!request.has("keep_alive")) {
            throw Errors.invalid("[keep_alive] is not specified");
        }
        Duration keepAlive = request.time("keep_alive", Duration.ZERO);
        return () -> {
            Coverage.Held opened = coverages
                    .live(request.variable("index"), options, preference)
                    .hold(SearchRun.start(null, SearchOptions.complete(), Searches.holdMillis(keepAlive)));
            return Response.json(json -> {
                SearchResult.writeShards(
                        json.writeStartObject().writeStringProperty("id", opened.id()), opened.shards());
                json.writeEndObject();
            });
        };
    }

    private Handler.Work close(Request request) {
        Options body = Options.of("pit", request.bodyObject());
        String id = body.requiredString("id");
        body.done();
        return () -> freed(coverages.held(id).release(), false);
    }

    private static Response freed(long count, boolean noneIsFine) {
        return Response.of(count > 0 || noneIsFine ? 200 : 404, Map.of("succeeded", true, "num_freed", count));
    }
}
