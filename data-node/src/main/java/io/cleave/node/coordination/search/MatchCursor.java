package io.cleave.node.coordination.search;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.hit.Hit;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.coordination.names.Selection;
import io.cleave.node.coordination.search.Matches.Match;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.util.BytesRef;
import tools.jackson.core.JsonParser;

/** The matches of a query, in batches that are bounded in number and in bytes. One thread at a time may use it. */
public final class MatchCursor implements AutoCloseable {
    static final long HOLD_MILLIS = Duration.ofMinutes(30).toMillis();

    private final Map<Integer, DocumentCollection> byRank = new HashMap<>();
    private final Deque<Hit> unread;
    private final MemoryAccount pageMemory = MemoryAccount.current().step();
    private final Pager pager;
    private final PageSize pageSize;
    private final int batchSize;
    private final long total;
    private long unfetched;

    MatchCursor(Selection selection, Pager.Started started, PageSize pageSize, int batchSize) {
        this.pageSize = pageSize;
        this.batchSize = batchSize;
        pager = started.pager();
        total = started.first().matches();
        unfetched = total;
        unread = new ArrayDeque<>();
        take(started.first());
        Map<String, DocumentCollection> byId = new HashMap<>();
        selection.targets().forEach(target -> byId.put(target.collection().id(), target.collection()));
        Searches.collectionIds(pager.held()).forEach((rank, id) -> byRank.put(rank, requireNonNull(byId.get(id))));
    }

    public long total() {
        return total;
    }

    /** How often a page was asked for again, because a node had no memory for it. */
    public int retries() {
        return pageSize.retries();
    }

    /** The next batch, which is empty at the end. */
    public List<Match> next() {
        List<Match> batch = new ArrayList<>();
        for (long bytes = 0; batch.size() < batchSize && bytes < PageSize.TARGET_BYTES && hasMore(); ) {
            Hit hit = unread.removeFirst();
            BytesRef json = requireNonNull(hit.json());
            try (JsonParser parser = Json.parser(json)) {
                parser.nextToken();
                batch.add(Match.read(requireNonNull(byRank.get(hit.rank())).id(), parser, json));
            }
            bytes += json.length;
        }
        return batch;
    }

    private boolean hasMore() {
        if (unread.isEmpty() && unfetched > 0) {
            take(pageSize.read(size -> {
                pager.resize(size);
                return pager.next(HOLD_MILLIS);
            }));
        }
        return !unread.isEmpty();
    }

    private void take(SearchResult result) {
        List<Hit> page = result.page();
        unread.addAll(page);
        pageMemory.chargeRegardless(Hit.bytes(page) - pageMemory.held());
        // The pages end early if a collection is deleted.
        unfetched = page.isEmpty() ? 0 : unfetched - page.size();
        pageSize.adaptTo(page.stream()
                .mapToInt(hit -> requireNonNull(hit.json()).length)
                .max()
                .orElse(1));
    }

    @Override
    public void close() {
        pageMemory.close();
        pager.release();
    }
}
