package io.cleave.node.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides from its head whether a request is taken, before any of its body is kept. */
final class Admission {
    private static final String BASIC = "Basic ";
    private static final Set<String> BODY_TYPES = Set.of(
            "application/json",
            "application/x-ndjson",
            "application/vnd.elasticsearch+json",
            "application/vnd.elasticsearch+x-ndjson");

    private final byte[] token;

    Admission(String password) {
        token = Base64.getEncoder().encode(("admin:" + password).getBytes(UTF_8));
    }

    /** Throws the refusal, if there is one. */
    void check(HttpRequest head) {
        HttpHeaders headers = head.headers();
        boolean hasBody = HttpUtil.getContentLength(head, 0L) > 0 || HttpUtil.isTransferEncodingChunked(head);
        if (!hasBody && head.method().equals(HttpMethod.GET) && Probes.OPEN_PATHS.contains(head.uri())) {
            return;
        }
        requireSameOrigin(headers);
        requireCredentials(headers.get(HttpHeaderNames.AUTHORIZATION));
        if (hasBody) {
            requireJson(head);
        }
    }

    /** A browser sends the credentials that it remembers along with a request that any page makes. */
    private static void requireSameOrigin(HttpHeaders headers) {
        String site = headers.get("sec-fetch-site", "none");
        String origin = headers.get(HttpHeaderNames.ORIGIN);
        if (!(site.equals("none") || site.equals("same-origin"))
                || (origin != null && !origin.endsWith("://" + headers.get(HttpHeaderNames.HOST)))) {
            throw new CleaveException(ErrorCode.FORBIDDEN, "requests from the pages of other sites are refused");
        }
    }

    private void requireCredentials(@Nullable String authorization) {
        if (authorization == null) {
            throw new CleaveException(ErrorCode.SECURITY, "missing authentication credentials for REST request");
        }
        // The comparison takes a time that depends only on the length of its first argument, the caller's own.
        if (!authorization.regionMatches(true, 0, BASIC, 0, BASIC.length())
                || !MessageDigest.isEqual(
                        authorization.substring(BASIC.length()).strip().getBytes(UTF_8), token)) {
            throw new CleaveException(
                    ErrorCode.SECURITY, "unable to authenticate: expected Basic credentials of the user [admin]");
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

    static boolean isZipped(HttpRequest head) {
        return head.headers().contains(HttpHeaderNames.CONTENT_ENCODING, HttpHeaderValues.GZIP, true);
    }
}
