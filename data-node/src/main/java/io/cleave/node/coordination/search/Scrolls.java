package io.cleave.node.coordination.search;

import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.access.Privilege;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.coordination.access.Caller;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Scrolls. The node that opened one remembers how far it has come, and other nodes pass requests for it on. */
@Component
public final class Scrolls {
    private static final Duration FORWARDING = Duration.ofMinutes(11);
    private static final Codec<Id> ID = new Codec<>(
            (out, id) -> out.writeString(id.node).writeString(id.key), in -> new Id(in.readString(), in.readString()));
    private static final Action<Next, BytesRef> NEXT = new Action<>(
            "search/scroll",
            new Codec<>(
                    (out, next) -> out.writeString(next.id)
                            .writeNumber(next.holdMillis)
                            .writeBoolean(next.totalAsNumber),
                    in -> new Next(in.readString(), in.readNumber(), in.readBoolean())),
            new Codec<>(WireWriter::writeBytes, WireReader::readBytes));
    private static final Action<String, Long> CLEAR =
            Action.unmetered("search/clear-scroll", Codec.STRING, Codec.NUMBER);
    private static final String ALL = "_all";

    private record Id(String node, String key) {}

    private record Next(String id, long holdMillis, boolean totalAsNumber) {}

    private record Open(Pager pager, Deadline expiry, CursorQuota.Share share) {}

    private final Transport transport;
    private final Topologies topologies;
    private final CursorQuota quota;
    private final Map<String, Open> open = new ConcurrentHashMap<>();

    Scrolls(Transport transport, Topologies topologies, HeldViews holds, CursorQuota quota) {
        this.quota = quota;

        this.transport = transport;
        this.topologies = topologies;
        holds.everySecond(() -> open.forEach((id, scroll) -> {
            if (scroll.expiry.hasPassed() && open.remove(id, scroll)) {
                scroll.share.close();
            }
        }));
        transport.serve(NEXT, (next, _) -> turn(next));
        transport.serve(
                CLEAR,
                (id, _) -> (id.equals(ALL) ? List.copyOf(open.keySet()) : List.of(id))
                        .stream().mapToLong(this::end).sum());
    }

    /** Opens a scroll, and returns the JSON of its first page. */
    public BytesRef start(
            Coverage.Live coverage,
            SearchRequest request,
            SearchOptions options,
            Duration keepAlive,
            SearchResult.Style style) {
        if (request.collapse() != null) {
            throw Options.illegal("cannot use `collapse` in a scroll context");
        }
        if (request.extras().forbidsPaging() || !request.extras().suggestions().isEmpty()) {
            throw Errors.invalid(
                    "a scroll cannot have [rescore], [terminate_after], [suggest], or a retriever that fuses others");
        }
        if (request.size() == 0) {
            throw Errors.invalid("[size] cannot be [0] in a scroll context");
        }
        if (request.from() > 0
                || request.searchAfter() != null
                || request.pointInTime() != null
                || request.countUpTo() != Integer.MAX_VALUE) {
            throw Errors.invalid(
                    "a scroll cannot have [from], [search_after], [pit], or [track_total_hits] other than true");
        }
        Pager.Started started = Pager.start(coverage, request, options, HeldViews.checkKeepAlive(keepAlive));
        String id = OpaqueIds.encode(
                ID, new Id(topologies.localNode(), UUID.randomUUID().toString()));
        try {
            BytesRef page = render(id, started.first(), style);
            open.put(
                    id,
                    new Open(
                            started.pager(),
                            Deadline.after(keepAlive),
                            quota.forScroll(started.pager().bytes())));
            return page;
        } catch (RuntimeException failure) {
            started.pager().release();
            throw failure;
        }
    }

    /** The JSON of the next page. Without a keep-alive, the scroll keeps the time that it has left. */
    public BytesRef next(String id, @Nullable Duration keepAlive, boolean totalAsNumber) {
        String node = OpaqueIds.decode(ID, id).node;
        if (!topologies.current().isLive(node)) {
            throw HeldViews.missing(id);
        }
        return transport.call(
                node,
                NEXT,
                new Next(id, keepAlive == null ? 0 : HeldViews.checkKeepAlive(keepAlive), totalAsNumber),
                FORWARDING);
    }

    private BytesRef turn(Next next) {
        SearchResult.Style style = new SearchResult.Style(false, next.totalAsNumber, System.nanoTime());
        Open scroll = open.computeIfPresent(
                next.id,
                (_, was) -> new Open(
                        was.pager, was.expiry.orLater(Deadline.after(Duration.ofMillis(next.holdMillis))), was.share));
        if (scroll == null) {
            throw HeldViews.missing(next.id);
        }
        return render(next.id, scroll.pager.next(next.holdMillis), style);
    }

    private static BytesRef render(String id, SearchResult page, SearchResult.Style style) {
        return Json.write(page.expectedBytes(), json -> {
            page.write(json.writeStartObject().writeStringProperty("_scroll_id", id), style);
            json.writeEndObject();
        });
    }

    /** Ends a scroll, or with {@code _all} every one, and returns how many there were. */
    public long clear(String id) {
        if (id.equals(ALL)) {
            Caller.current().require(Privilege.ADMINISTER);
        }
        Topology topology = topologies.current();
        Collection<String> nodes = id.equals(ALL) ? topology.nodes().keySet() : List.of(OpaqueIds.decode(ID, id).node);
        return nodes.stream()
                .filter(topology::isLive)
                .mapToLong(node -> transport.call(node, CLEAR, id, FORWARDING))
                .sum();
    }

    private long end(String id) {
        Open scroll = open.remove(id);
        if (scroll == null) {
            return 0;
        }
        scroll.share.close();
        return Math.max(1, scroll.pager.release());
    }
}
