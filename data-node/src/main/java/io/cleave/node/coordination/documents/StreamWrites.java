package io.cleave.node.coordination.documents;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.storage.document.Write;
import org.apache.lucene.util.BytesRef;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/** What a data stream asks of a write: that it adds a document, and that the document has a time. */
final class StreamWrites {
    private StreamWrites() {}

    static boolean fits(Item item) {
        try {
            check(item);
            return true;
        } catch (CleaveException _) {
            return false;
        }
    }

    static void check(Item item) {
        Write write = item.write();
        BytesRef source = write.source();
        // Without an id, any put adds a document.
        if (source == null || (write.id() != null && item.verb() != Item.Verb.CREATE)) {
            throw Errors.illegalArgument("only write ops with an op_type of create are allowed in data streams");
        }
        if (!hasTimestamp(source)) {
            throw new CleaveException(
                    ErrorCode.DOCUMENT_PARSING,
                    "data stream timestamp field [%s] is missing".formatted(DataStream.TIMESTAMP));
        }
    }

    /** Reads only as far as the field, which shippers put first. */
    private static boolean hasTimestamp(BytesRef source) {
        try (JsonParser json = Json.parser(source)) {
            json.nextToken();
            for (String name; (name = json.nextName()) != null; json.skipChildren()) {
                JsonToken value = json.nextToken();
                if (name.equals(DataStream.TIMESTAMP)) {
                    return value == JsonToken.VALUE_STRING || value.isNumeric();
                }
            }
            return false;
        } catch (JacksonException failure) {
            throw new CleaveException(ErrorCode.DOCUMENT_PARSING, "failed to parse: " + failure.getOriginalMessage());
        }
    }
}
