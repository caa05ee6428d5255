package io.cleave.node.coordination.byquery;

import static io.cleave.engine.support.json.Json.object;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.search.aggregation.tree.Batches;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.remote.RemoteClient;
import io.cleave.node.coordination.search.Matches;
import java.net.ConnectException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import javax.net.ssl.SSLContext;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * The matches of a query in any cluster that speaks Elasticsearch's API, through a scroll. Redirects and proxies are never followed.
 *
 * @param query null for every document
 */
public record RemoteSource(
        RemoteHost host,
        SSLContext tls,
        String expression,
        @Nullable Object query) implements Source {
    private static final String KEEP_ALIVE = "30m";
    private static final int SHOWN_BYTES = 300;

    @Override
    public Batches open(int batchSize) {
        Scroll scroll = new Scroll();
        try {
            scroll.begin(object("query", query, "size", batchSize, "sort", List.of("_doc"), "version", true));
            return scroll;
        } catch (RuntimeException failure) {
            scroll.close();
            throw failure;
        }
    }

    private CleaveException failure(ErrorCode code, String what) {
        return new CleaveException(code, "the remote host %s %s".formatted(host, what));
    }

    private final class Scroll implements Batches {
        private final HttpClient client = RemoteClient.direct(tls, host.connectTimeout());
        private MemoryAccount pageMemory = MemoryAccount.current().step();
        private List<Matches.Match> unread = new ArrayList<>();
        private String id = "";
        private long total;
        private long fetched;

        /** Elasticsearch 9.2 and later leave vectors out of a source unless they are asked for. Others may refuse the question. */
        private void begin(Map<String, Object> search) {
            String path = "/%s/_search?scroll=%s".formatted(URLEncoder.encode(expression, UTF_8), KEEP_ALIVE);
            Map<String, Object> withVectors = new HashMap<>(search);
            withVectors.put("_source", Map.of("exclude_vectors", false));
            try {
                fetch(path, withVectors);
            } catch (CleaveException failure) {
                if (failure.code() != ErrorCode.ILLEGAL_ARGUMENT
                        || !failure.reason().contains("exclude_vectors")) {
                    throw failure;
                }
                fetch(path, search);
            }
        }

        private void fetch(String path, Object body) {
            pageMemory.close();
            pageMemory = MemoryAccount.current().step();
            BytesRef answer = send("POST", path, body);
            try (JsonParser json = Json.parser(answer)) {
                for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                    String at = json.streamReadContext().pathAsPointer().toString();
                    if (token == JsonToken.START_OBJECT && at.startsWith("/hits/hits/")) {
                        take(Matches.Match.read("", json, answer));
                    } else if (token.isScalarValue()) {
                        note(at, json);
                    }
                }
            } catch (JacksonException | NumberFormatException _) {
                throw failure(ErrorCode.CONNECT_TRANSPORT, "gave an answer that is not that of a search");
            }
            if (fetched < total && (id.isEmpty() || unread.isEmpty())) {
                throw failure(
                        ErrorCode.CONNECT_TRANSPORT,
                        "ended its scroll after %d of %d documents".formatted(fetched, total));
            }
        }

        private void take(Matches.Match match) {
            if (match.document().source().length == 0) {
                throw failure(
                        ErrorCode.ILLEGAL_ARGUMENT,
                        "has no _source for [%s/%s]"
                                .formatted(match.index(), match.document().id()));
            }
            unread.add(match);
            fetched++;
        }

        private void note(String at, JsonParser json) {
            switch (at) {
                case "/_scroll_id" -> id = json.getString();
                case "/hits/total", "/hits/total/value" -> total = Math.max(total, json.getLongValue());
                case "/timed_out", "/_shards/failed" -> {
                    if (!Set.of("false", "0").contains(json.getString())) {
                        throw failure(
                                ErrorCode.CONNECT_TRANSPORT, "could search only a part of [%s]".formatted(expression));
                    }
                }
                default -> {}
            }
        }

        private BytesRef send(String method, String path, Object body) {
            BytesRef json = Json.write(out -> out.writePOJO(body));
            CompletableFuture<HttpResponse<byte[]>> exchange = client.sendAsync(
                    host.request(path)
                            .method(
                                    method,
                                    HttpRequest.BodyPublishers.ofByteArray(json.bytes, json.offset, json.length))
                            .build(),
                    RemoteClient.metered(pageMemory));
            HttpResponse<byte[]> answer;
            try {
                answer = exchange.copy()
                        .orTimeout(host.socketTimeout().toNanos(), TimeUnit.NANOSECONDS)
                        .join();
            } catch (CompletionException wrapped) {
                exchange.cancel(true);
                Throwable cause = requireNonNullElse(wrapped.getCause(), wrapped);
                CleaveException coded = CleaveException.of(cause);
                throw MemoryAccount.isRefusal(coded)
                        ? coded
                        : failure(
                                ErrorCode.CONNECT_TRANSPORT,
                                switch (cause) {
                                    case ConnectException _ -> "refused the connection";
                                    case TimeoutException _ -> "did not answer within [socket_timeout]";
                                    default ->
                                        "gave no whole answer; if its documents are large, lower [source.size]: "
                                                + cause.getMessage();
                                });
            }
            if (answer.statusCode() != 200) {
                // Passed on as it is, a 401 would tell the client that its own password is wrong.
                throw failure(
                        answer.statusCode() / 100 == 4 ? ErrorCode.ILLEGAL_ARGUMENT : ErrorCode.CONNECT_TRANSPORT,
                        "answered %d: %s"
                                .formatted(
                                        answer.statusCode(),
                                        new String(
                                                answer.body(), 0, Math.min(answer.body().length, SHOWN_BYTES), UTF_8)));
            }
            return new BytesRef(answer.body());
        }

        @Override
        public long total() {
            return total;
        }

        @Override
        public List<Matches.Match> next() {
            if (unread.isEmpty() && fetched < total) {
                fetch("/_search/scroll", Map.of("scroll", KEEP_ALIVE, "scroll_id", id));
            }
            List<Matches.Match> batch = unread;
            unread = new ArrayList<>();
            return batch;
        }

        @Override
        public Predicate<Matches.Match> stillThere() {
            return _ -> true;
        }

        @Override
        public int retries() {
            return 0;
        }

        @Override
        public void close() {
            try {
                if (!id.isEmpty()) {
                    var _ = send("DELETE", "/_search/scroll", Map.of("scroll_id", List.of(id)));
                }
            } catch (CleaveException _) {
                // The scroll lapses by itself.
            } finally {
                pageMemory.close();
                client.shutdownNow();
            }
        }
    }
}
