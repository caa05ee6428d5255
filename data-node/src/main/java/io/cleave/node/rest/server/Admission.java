package io.cleave.node.rest.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.cleave.model.access.Audit;
import io.cleave.model.access.Authenticator;
import io.cleave.model.access.Identity;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.access.Gate;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides from its head whether a request is taken, before any of its body is kept. */
final class Admission {

    private static final Set<String> BODY_TYPES = Set.of(
            "application/json",
            "application/x-ndjson",
            "application/vnd.elasticsearch+json",
            "application/vnd.elasticsearch+x-ndjson");

    private final Authenticator authenticator;
    private final Audit audit;
    private final Set<String> allowedOrigins;

    sealed interface Verdict {}

    /** A probe has no identity. */
    record Admitted(@Nullable Identity identity) implements Verdict {}

    record Refused(CleaveException reason) implements Verdict {}

    /** One connection's client. Credentials that it has shown are good on it even while its address is paused for guessing. */
    static final class Client {
        final String address;
        private volatile @Nullable String proven;

        Client(String address) {
            this.address = address;
        }
    }

    Admission(Gate gate, Set<String> allowedOrigins) {
        this.allowedOrigins = allowedOrigins;
        authenticator = gate.authenticator();
        audit = gate.audit();
    }

    /** Null if the verdict takes a slow hash or a signature, which a network thread must leave to {@link #judgeAtLength}. */
    @Nullable
    Verdict judge(HttpRequest head, Client client) {
        return judge(head, client, false);
    }

    Verdict judgeAtLength(HttpRequest head, Client client) {
        return requireNonNull(judge(head, client, true));
    }

    private @Nullable Verdict judge(HttpRequest head, Client client, boolean mayBlock) {
        boolean hasBody = HttpUtil.getContentLength(head, 0L) > 0 || HttpUtil.isTransferEncodingChunked(head);
        if (!hasBody && head.method().equals(HttpMethod.GET) && Probes.OPEN_PATHS.contains(head.uri())) {
            return new Admitted(null);
        }
        String credentials = head.headers().get(HttpHeaderNames.AUTHORIZATION);
        try {
            requireSameOrigin(head.headers());
            String proven = client.proven;
            String address = proven != null && proven.equals(credentials) ? null : client.address;
            Identity identity = mayBlock
                    ? authenticator.authenticate(credentials, address)
                    : authenticator.recognise(credentials, address);
            if (identity == null) {
                return null;
            }
            client.proven = credentials;
            if (hasBody) {
                requireJson(head);
            }
            return new Admitted(identity);
        } catch (RuntimeException refusal) {
            CleaveException reason = CleaveException.of(refusal);
            // Many clients ask without credentials first.
            if (credentials != null && reason.code() != ErrorCode.MEDIA_TYPE_HEADER) {
                audit.refused(
                        authenticator.claimedBy(credentials),
                        client.address,
                        describe(head),
                        reason.code().status());
            }
            return new Refused(reason);
        }
    }

    /** A browser sends the credentials that it remembers along with a request that any page makes. */
    private void requireSameOrigin(HttpHeaders headers) {
        String site = headers.get("sec-fetch-site", "none");
        String origin = headers.get(HttpHeaderNames.ORIGIN);
        if (origin != null && allowedOrigins.contains(origin)) {
            return;
        }
        if (!(site.equals("none") || site.equals("same-origin"))
                || (origin != null && !origin.endsWith("://" + headers.get(HttpHeaderNames.HOST)))) {
            throw new CleaveException(
                    ErrorCode.FORBIDDEN,
                    "requests from the pages of other sites are refused, unless http.cors.allow-origin lists them");
        }
    }

    private static void requireJson(HttpRequest head) {
        String type = head.headers().get(HttpHeaderNames.CONTENT_TYPE, "");
        int semicolon = type.indexOf(';');
        String bare = (semicolon < 0 ? type : type.substring(0, semicolon)).strip();
        if (!BODY_TYPES.contains(bare.toLowerCase(Locale.ROOT))
                || !HttpUtil.getCharset(type, UTF_8).equals(UTF_8)) {
            throw new CleaveException(
                    ErrorCode.MEDIA_TYPE_HEADER,
                    "Content-Type header [%s] is not supported: send application/json or application/x-ndjson, in UTF-8"
                            .formatted(type));
        }
        String encoding = head.headers().get(HttpHeaderNames.CONTENT_ENCODING, "identity");
        if (!encoding.equalsIgnoreCase("identity") && !isZipped(head)) {
            throw new CleaveException(
                    ErrorCode.MEDIA_TYPE_HEADER,
                    "Content-Encoding [%s] is not supported: send gzip or none".formatted(encoding));
        }
    }

    /** Without the parameters, which may hold what users search for. */
    static String describe(HttpRequest head) {
        return head.method() + " " + head.uri().split("\\?", 2)[0];
    }

    static boolean isZipped(HttpRequest head) {
        return head.headers().contains(HttpHeaderNames.CONTENT_ENCODING, HttpHeaderValues.GZIP, true);
    }
}
