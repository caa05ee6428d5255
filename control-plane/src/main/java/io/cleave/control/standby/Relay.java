package io.cleave.control.standby;

import io.cleave.control.access.JsonAnswer;
import io.cleave.control.config.Tls;
import io.cleave.model.access.Authenticator;
import io.cleave.model.access.Hashes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;

/** Passes one request to another control plane, and its answer back, as if that one stood at this one's address. */
@Component
final class Relay {
    /** Holds the client's address, after a signature of it. */
    private static final String MARK = "Cleave-Relayed";

    private static final Duration POLL = Duration.ofMillis(250);
    /** These describe one connection, or its framing. */
    private static final Set<String> NOT_PASSED =
            Set.of("connection", "content-length", "expect", "host", "keep-alive", "transfer-encoding", "upgrade");

    private static final Set<String> HOLD_ADDRESSES = Set.of("origin", "referer", "location");

    private final Tls tls;
    private final Authenticator signer;

    Relay(Tls tls, Authenticator signer) {
        this.signer = signer;
        this.tls = tls;
    }

    static boolean hasRelayed(HttpServletRequest request) {
        return request.getHeader(MARK) != null;
    }

    /** With the address of the standby's client, so that the audit log and the pause after wrong passwords go by that. */
    HttpServletRequest asReceived(HttpServletRequest relayed) {
        String mark = relayed.getHeader(MARK);
        String client = mark.substring(mark.indexOf(' ') + 1);
        if (!Hashes.same(mark, markFor(client))) {
            return relayed;
        }
        return new HttpServletRequestWrapper(relayed) {
            @Override
            public String getRemoteAddr() {
                return client;
            }
        };
    }

    private String markFor(String client) {
        return signer.sign("relay", client) + " " + client;
    }

    /** Returns false if the request was never sent, as when no connection could be made. */
    boolean pass(HttpServletRequest request, HttpServletResponse response, String address, BooleanSupplier isReplaced)
            throws IOException {
        String own = request.getScheme() + "://" + request.getHeader(HttpHeaders.HOST);
        AtomicBoolean bodyTaken = new AtomicBoolean();
        var answer = tls.client()
                .sendAsync(copy(request, own, address, bodyTaken), HttpResponse.BodyHandlers.ofInputStream());
        // A frozen leader takes the connection and never answers. A dead one may be replaced before its refusal has
        // come.
        do {
            answer.handle((_, _) -> true)
                    .completeOnTimeout(false, POLL.toNanos(), TimeUnit.NANOSECONDS)
                    .join();
        } while (!answer.isDone() && !isReplaced.getAsBoolean());
        answer.cancel(true);
        if (answer.state() == Future.State.SUCCESS) {
            copy(answer.resultNow(), address, own, response);
            return true;
        }
        if (answer.state() == Future.State.FAILED
                && (answer.exceptionNow() instanceof ConnectException
                        || answer.exceptionNow() instanceof HttpConnectTimeoutException)) {
            return false;
        }
        if (hasBody(request) && !bodyTaken.getAndSet(true)) {
            return false;
        }
        JsonAnswer.refuse(
                response,
                HttpStatus.SERVICE_UNAVAILABLE,
                "the leading control plane at %s did not answer; it may have carried out the request"
                        .formatted(address));
        return true;
    }

    private static boolean hasBody(HttpServletRequest request) {
        return request.getContentLengthLong() > 0 || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null;
    }

    private HttpRequest copy(HttpServletRequest request, String own, String address, AtomicBoolean bodyTaken) {
        String query = request.getQueryString();
        HttpRequest.Builder copy = HttpRequest.newBuilder(
                        URI.create(address + request.getRequestURI() + (query == null ? "" : "?" + query)))
                .method(
                        request.getMethod(),
                        hasBody(request)
                                ? HttpRequest.BodyPublishers.ofInputStream(() -> bodyOf(request, bodyTaken))
                                : HttpRequest.BodyPublishers.noBody())
                .header(MARK, markFor(request.getRemoteAddr()));
        for (String name : Collections.list(request.getHeaderNames())) {
            copyHeader(name, Collections.list(request.getHeaders(name)), own, address, copy::header);
        }
        return copy.build();
    }

    /** Opened only once connected: after that, this process could not read the form if it came to lead. */
    private static InputStream bodyOf(HttpServletRequest request, AtomicBoolean taken) {
        try {
            if (taken.getAndSet(true)) {
                throw new IOException("the request has gone another way");
            }
            return request.getInputStream();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void copy(HttpResponse<InputStream> answer, String address, String own, HttpServletResponse response)
            throws IOException {
        response.setStatus(answer.statusCode());
        answer.headers().map().forEach((name, values) -> copyHeader(name, values, address, own, response::addHeader));
        try (InputStream body = answer.body()) {
            body.transferTo(response.getOutputStream());
        }
    }

    private static void copyHeader(
            String name, List<String> values, String from, String to, BiConsumer<String, String> add) {
        String kind = name.toLowerCase(Locale.ROOT);
        if (!NOT_PASSED.contains(kind)) {
            for (String value : values) {
                boolean moves = HOLD_ADDRESSES.contains(kind) && (value + "/").startsWith(from + "/");
                add.accept(name, moves ? to + value.substring(from.length()) : value);
            }
        }
    }
}
