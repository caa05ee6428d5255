package io.cleave.node.coordination.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.lucene.util.BytesRef;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/** HTTP requests to the nodes of one remote, with its credentials. Redirects and proxies are never followed. */
public final class RemoteClient implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
    private static final long MAX_ANSWER_BYTES = Math.min(1 << 30, Heap.ONE_REQUEST / 4);

    private final Remote remote;
    private final Supplier<byte[]> credentials;
    private final HttpClient client;

    /** The credentials are empty for a remote that has none. */
    RemoteClient(Remote remote, Supplier<byte[]> credentials, SSLContext tls) {
        this.remote = remote;
        this.credentials = credentials;
        client = direct(tls, CONNECT_TIMEOUT);
    }

    public static HttpClient direct(SSLContext tls, Duration connectTimeout) {
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .sslContext(tls)
                .connectTimeout(connectTimeout)
                .executor(Thread::startVirtualThread)
                .build();
    }

    /** A request on its way. */
    record Exchange(URI node, CompletableFuture<HttpResponse<byte[]>> response) {
        /** Whether it has ended, either way, by the deadline. */
        boolean endsBy(Deadline deadline) {
            return response.handle((_, _) -> true)
                    .completeOnTimeout(false, deadline.remaining().toNanos(), TimeUnit.NANOSECONDS)
                    .join();
        }

        /** Closes its connection, which stops the remote's work. */
        void abandon() {
            response.cancel(true);
        }

        boolean wasAnswered() {
            return response.state() == Future.State.SUCCESS;
        }

        /** The body of the answer, or the failure that it stands for. */
        byte[] body() {
            HttpResponse<byte[]> answer;
            try {
                answer = response.join();
            } catch (CompletionException | CancellationException failure) {
                Throwable cause = requireNonNullElse(failure.getCause(), failure);
                CleaveException coded = CleaveException.of(cause);
                throw MemoryAccount.isRefusal(coded)
                        ? coded
                        : failure(cause instanceof ConnectException ? "refused the connection" : "failed: " + cause);
            }
            if (answer.statusCode() != 200) {
                throw refusal(answer);
            }
            return answer.body();
        }

        CleaveException failure(String what) {
            return new CleaveException(ErrorCode.CONNECT_TRANSPORT, Remote.shown(node) + " " + what);
        }

        private CleaveException refusal(HttpResponse<byte[]> answer) {
            if (answer.statusCode() == ErrorCode.SECURITY.status()) {
                // Passed on as it is, this would tell the client that its own password is wrong.
                return new CleaveException(ErrorCode.FORBIDDEN, "it did not accept the credentials stored for it");
            }
            try {
                JsonNode error = Json.MAPPER.readTree(answer.body()).path("error");
                for (ErrorCode code : ErrorCode.values()) {
                    if (code.status() == answer.statusCode()
                            && code.type().equals(error.path("type").asString(""))) {
                        return new CleaveException(code, error.path("reason").asString(""));
                    }
                }
            } catch (JacksonException _) {
                // Something other than a node stands at that address.
            }
            return failure("answered with status " + answer.statusCode());
        }

        Protocol.Handshake handshake() {
            try {
                Protocol.Handshake answer = Json.MAPPER.readValue(body(), Protocol.Handshake.class);
                if (answer != null && answer.gateways() != null) {
                    Protocol.OWN.agreeWith(new Protocol(answer.protocol(), answer.protocol()));
                    return answer;
                }
            } catch (JacksonException _) {
                // Refused below.
            }
            throw failure("is not a Cleave data node");
        }
    }

    Exchange handshake(URI node) {
        String query = "?oldest=%d&newest=%d".formatted(Protocol.OWN.oldest(), Protocol.OWN.newest())
                + (remote.attribute() == null ? "" : "&attribute=" + URLEncoder.encode(remote.attribute(), UTF_8));
        return send(node, HttpRequest.newBuilder(node.resolve(Protocol.HANDSHAKE_PATH + query)));
    }

    <Q> Exchange call(URI node, int protocol, RemoteAction<Q, ?> action, Q request) {
        WireWriter out = new WireWriter(MemoryAccount.current());
        action.request().write(out, request);
        BytesRef message = out.toBytes();
        BytesRef body = Json.write(json -> json.writeStartObject()
                .writeName("message")
                .writeBinary(message.bytes, message.offset, message.length)
                .writeEndObject());
        return send(
                node,
                HttpRequest.newBuilder(node.resolve(Protocol.CALL_PATH + action.name() + "?protocol=" + protocol))
                        .header("Content-Type", "application/json")
                        .POST(HttpRequest.BodyPublishers.ofByteArray(body.bytes, body.offset, body.length)));
    }

    private Exchange send(URI node, HttpRequest.Builder request) {
        byte[] secret = credentials.get();
        if (secret.length > 0) {
            request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(secret));
        }
        return new Exchange(node, client.sendAsync(request.build(), metered(MemoryAccount.current())));
    }

    public static HttpResponse.BodyHandler<byte[]> metered(MemoryAccount account) {
        return head -> {
            long length = head.headers().firstValueAsLong("Content-Length").orElse(MAX_ANSWER_BYTES);
            // The client gathers the answer and then joins it, and its message is decoded from that.
            account.charge(3 * Math.min(length, MAX_ANSWER_BYTES));
            return HttpResponse.BodySubscribers.limiting(HttpResponse.BodySubscribers.ofByteArray(), MAX_ANSWER_BYTES);
        };
    }

    /** Lets the requests on their way finish, and then closes every connection. */
    @Override
    public void close() {
        client.shutdown();
    }
}
