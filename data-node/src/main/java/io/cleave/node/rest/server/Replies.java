package io.cleave.node.rest.server;

import io.cleave.engine.support.memory.GrowingBytes;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.rest.http.Response;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpHeadersFactory;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpHeaderValues;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.util.AsciiString;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Gives an answer the headers and the encoding that its request asked for. */
final class Replies {
    private static final int LEAST_BYTES_TO_ZIP = 1024;
    private static final AsciiString PRODUCT = AsciiString.cached("X-Elastic-Product");
    private static final AsciiString OPAQUE_ID = AsciiString.cached("X-Opaque-Id");
    private static final AsciiString TYPE_OPTIONS = AsciiString.cached("X-Content-Type-Options");
    private static final Pattern COMPATIBLE =
            Pattern.compile("application/vnd\\.elasticsearch\\+[a-z-]+\\s*;\\s*compatible-with=(\\d+)");
    private static final Pattern TAKES_GZIP = Pattern.compile("\\bgzip\\b(?!\\s*;\\s*q=0(\\.0*)?\\s*(,|$))");

    private Replies() {}

    static FullHttpResponse render(HttpRequest request, Response response) {
        HttpHeaders asked = request.headers();
        HttpHeaders headers = DefaultHttpHeadersFactory.headersFactory().newHeaders();
        BytesRef body = response.body();
        String encodings = asked.get(HttpHeaderNames.ACCEPT_ENCODING);
        if (body.length >= LEAST_BYTES_TO_ZIP
                && encodings != null
                && TAKES_GZIP.matcher(encodings).find()) {
            body = zip(body);
            headers.add(HttpHeaderNames.CONTENT_ENCODING, HttpHeaderValues.GZIP);
        }
        // The official clients refuse an answer without the product header.
        headers.add(PRODUCT, "Elasticsearch")
                .add(TYPE_OPTIONS, "nosniff")
                .add(HttpHeaderNames.CONTENT_TYPE, mediaType(asked.get(HttpHeaderNames.ACCEPT), response))
                .addInt(HttpHeaderNames.CONTENT_LENGTH, body.length);
        if (response.status() == ErrorCode.SECURITY.status()) {
            headers.add(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Cleave\", charset=\"UTF-8\"");
        }
        if (response.status() == HttpResponseStatus.TOO_MANY_REQUESTS.code()) {
            headers.add(HttpHeaderNames.RETRY_AFTER, response.retryAfterSeconds());
        }
        if (asked.contains(OPAQUE_ID)) {
            headers.add(OPAQUE_ID, asked.get(OPAQUE_ID));
        }
        ByteBuf content = request.method().equals(HttpMethod.HEAD)
                ? Unpooled.EMPTY_BUFFER
                : Unpooled.wrappedBuffer(body.bytes, body.offset, body.length);
        return new DefaultFullHttpResponse(
                HttpVersion.HTTP_1_1,
                HttpResponseStatus.valueOf(response.status()),
                content,
                headers,
                EmptyHttpHeaders.INSTANCE);
    }

    private static String mediaType(@Nullable String accept, Response response) {
        if (accept != null && response.mediaType().equals(Response.JSON)) {
            Matcher compatible = COMPATIBLE.matcher(accept);
            if (compatible.find()) {
                return "application/vnd.elasticsearch+json;compatible-with=" + compatible.group(1);
            }
        }
        return response.mediaType();
    }

    private static BytesRef zip(BytesRef body) {
        GrowingBytes zipped = new GrowingBytes(MemoryAccount.UNMETERED, body.length / 4);
        try (OutputStream out = new FastGzip(zipped)) {
            out.write(body.bytes, body.offset, body.length);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return zipped.written();
    }

    private static final class FastGzip extends GZIPOutputStream {
        FastGzip(OutputStream out) throws IOException {
            super(out, 8192);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }
}
