package io.cleave.engine.support.json;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.exc.MismatchedInputException;

/** Failures in Elasticsearch's form. */
public final class Errors {
    /** Only a code and a reason pass between nodes, so the name that clients look for is read from the reason. */
    private static final String NO_SUCH_INDEX = "no such index [";

    private Errors() {}

    /** As {@link CleaveException#of}, but JSON that cannot be read is the caller's fault. */
    public static CleaveException classify(Throwable failure) {
        if (failure instanceof StreamReadException
                || failure instanceof StreamConstraintsException
                || failure instanceof MismatchedInputException) {
            JacksonException unreadable = (JacksonException) failure;
            var place = unreadable.getLocation();
            String prefix = place == null ? "" : "[%d:%d] ".formatted(place.getLineNr(), place.getColumnNr());
            return new CleaveException(ErrorCode.X_CONTENT_PARSE, prefix + unreadable.getOriginalMessage());
        }
        return CleaveException.of(failure);
    }

    public static CleaveException illegalArgument(String reason) {
        return new CleaveException(ErrorCode.ILLEGAL_ARGUMENT, reason);
    }

    /** A request whose parts are each well formed, but are incomplete or do not go together. */
    public static CleaveException invalid(String reason) {
        return new CleaveException(ErrorCode.ACTION_REQUEST_VALIDATION, "Validation Failed: 1: " + reason + ";");
    }

    /** Writes a whole answer: an object with {@code error} and {@code status}. */
    public static void writeAnswer(JsonGenerator json, CleaveException failure) {
        json.writeStartObject().writeName("error");
        writeError(json, failure);
        json.writeNumberProperty("status", failure.code().status()).writeEndObject();
    }

    /** Writes an object with {@code root_cause}, {@code type} and {@code reason}. */
    public static void writeError(JsonGenerator json, CleaveException failure) {
        CleaveException root = failure;
        while (root.getCause() instanceof CleaveException cause) {
            root = cause;
        }
        json.writeStartObject().writeArrayPropertyStart("root_cause");
        writeCause(json, root);
        json.writeEndArray();
        writeProperties(json, failure);
        json.writeEndObject();
    }

    /** Writes an object with {@code type} and {@code reason}, as an item of a bulk has. */
    public static void writeCause(JsonGenerator json, CleaveException failure) {
        json.writeStartObject();
        writeProperties(json, failure);
        json.writeEndObject();
    }

    /** What {@link #writeCause} writes, for an answer that is built as a tree. */
    public static Map<String, Object> asMap(CleaveException failure) {
        return Json.readObject(Json.write(json -> writeCause(json, failure)));
    }

    private static void writeProperties(JsonGenerator json, CleaveException failure) {
        json.writeStringProperty("type", failure.code().type()).writeStringProperty("reason", failure.reason());
        if (failure.code() == ErrorCode.INDEX_NOT_FOUND && failure.reason().startsWith(NO_SUCH_INDEX)) {
            json.writeStringProperty(
                    "index",
                    failure.reason()
                            .substring(NO_SUCH_INDEX.length(), failure.reason().lastIndexOf(']')));
        }
        if (failure.getCause() instanceof CleaveException cause) {
            writeCause(json.writeName("caused_by"), cause);
        }
    }
}
