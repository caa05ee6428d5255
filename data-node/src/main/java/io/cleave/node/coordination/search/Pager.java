package io.cleave.node.coordination.search;

import io.cleave.engine.search.run.PartTask;
import io.cleave.engine.search.run.SearchRequest;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.node.coordination.access.Caller;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.lucene.util.BytesRef;

/** Pages through everything that a search matches in held readers. No page is partial, or the next would skip hits. */
final class Pager {
    private final Coverage.Held held;

    /** A page may be asked for through another node, and then arrives without its caller. */
    private final Caller opener = Caller.current();

    private final Lock turning = new ReentrantLock();
    /** The task of the next page. As bytes it holds far less than its tree, and nothing of the messages that it came from. */
    private volatile BytesRef next;

    private long matches = -1;

    private Pager(Coverage.Held held, PartTask task) {
        this.held = held;
        this.next = encode(task);
    }

    private static BytesRef encode(PartTask task) {
        WireWriter out = new WireWriter(MemoryAccount.current());
        PartTask.CODEC.write(out, task);
        return BytesRef.deepCopyOf(out.toBytes());
    }

    /** About the memory that it holds between pages. */
    long bytes() {
        return next.length + 1024 + 128L * held.shards();
    }

    /** A pager, and its first page. */
    record Started(Pager pager, SearchResult first) {}

    static Started start(Coverage.Live coverage, SearchRequest request, SearchOptions options, long holdMillis) {
        SearchRun run = SearchRun.start(request.timeout(), SearchOptions.complete(), holdMillis);
        Coverage.Held held = coverage.hold(run);
        try {
            Pager pager = new Pager(held, held.task(request, options, run));
            return new Started(pager, pager.next(holdMillis));
        } catch (RuntimeException failure) {
            held.release();
            throw failure;
        }
    }

    SearchResult next(long holdMillis) {
        turning.lock();
        try {
            PartTask task = opener.run(() -> PartTask.CODEC.read(new WireReader(next)));
            SearchResult result = opener.run(() ->
                    held.search(task, SearchRun.start(task.request().timeout(), SearchOptions.complete(), holdMillis)));
            matches = matches < 0 ? result.matches() : matches;
            result.setMatches(matches);
            if (!result.page().isEmpty()) {
                next = encode(task.with(List.of(result.page().getLast().withJson(null)), true));
            }
            return result;
        } finally {
            turning.unlock();
        }
    }

    Coverage.Held held() {
        return held;
    }

    /** Sets the size of the pages to come. The caller must not be turning one. */
    void resize(int size) {
        next = opener.run(() -> MemoryAccount.temporarily(() -> {
            PartTask task = PartTask.CODEC.read(new WireReader(next));
            return size == task.request().size()
                    ? next
                    : encode(task.asking(task.request().sized(size)));
        }));
    }

    long release() {
        return opener.run(held::release);
    }
}
