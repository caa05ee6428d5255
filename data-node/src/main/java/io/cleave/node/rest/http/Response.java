package io.cleave.node.rest.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.lucene.util.BytesRef;
import tools.jackson.core.JsonGenerator;

/** An answer. The server applies {@code pretty}, {@code filter_path} and compression to it. */
public record Response(int status, String mediaType, BytesRef body, long retryAfterSeconds) {
    public static final String JSON = "application/json";
    public static final String TEXT = "text/plain; charset=UTF-8";

    public Response(int status, String mediaType, BytesRef body) {
        this(status, mediaType, body, 1);
    }

    /** The time is sent only with a 429. */
    public Response retryAfter(long seconds) {
        return new Response(status, mediaType, body, seconds);
    }

    public static Response json(Consumer<JsonGenerator> writer) {
        return json(200, writer);
    }

    public static Response json(int status, Consumer<JsonGenerator> writer) {
        return json(status, Json.write(writer));
    }

    public static Response json(int status, BytesRef json) {
        return new Response(status, JSON, json);
    }

    /** The JSON form of maps, lists and scalars. */
    public static Response of(int status, Object value) {
        return json(status, json -> json.writePOJO(value));
    }

    public static Response of(Object value) {
        return of(200, value);
    }

    public static Response text(String text) {
        return new Response(200, TEXT, new BytesRef(text.getBytes(UTF_8)));
    }

    public static Response acknowledged() {
        return of(Map.of("acknowledged", true));
    }

    /** It is small, and must be written even when memory has run out. */
    public static Response failure(CleaveException failure) {
        return MemoryAccount.UNMETERED.run(
                () -> json(failure.code().status(), json -> Errors.writeAnswer(json, failure)));
    }
}
