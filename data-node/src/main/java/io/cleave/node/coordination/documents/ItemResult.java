package io.cleave.node.coordination.documents;

import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.model.error.CleaveException;
import java.util.Locale;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** What became of one item. */
public sealed interface ItemResult {
    int status();

    /** Writes what the answer to one write and an item of a bulk have in common. */
    void writeProperties(JsonGenerator json);

    /** The {@code result} of a write that did not fail. */
    enum Result {
        CREATED(201),
        UPDATED(200),
        DELETED(200),
        NOT_FOUND(404),
        NOOP(200);

        private final int status;
        private final String label = name().toLowerCase(Locale.ROOT);

        Result(int status) {
            this.status = status;
        }
    }

    /**
     * The write was carried out, or had nothing to change.
     *
     * @param source what an update left, if the caller asked to see it
     */
    record Done(
            String index,
            String id,
            Stamp stamp,
            Result result,
            int wantedCopies,
            int copies,
            boolean refreshed,
            @Nullable BytesRef source)
            implements ItemResult {

        @Override
        public int status() {
            return result.status;
        }

        @Override
        public void writeProperties(JsonGenerator json) {
            json.writeStringProperty("_index", index)
                    .writeStringProperty("_id", id)
                    .writeNumberProperty("_version", stamp.version())
                    .writeStringProperty("result", result.label);
            if (refreshed) {
                json.writeBooleanProperty("forced_refresh", true);
            }
            json.writeObjectPropertyStart("_shards")
                    .writeNumberProperty("total", wantedCopies)
                    .writeNumberProperty("successful", copies)
                    .writeNumberProperty("failed", 0)
                    .writeEndObject();
            writeToken(json, stamp);
            if (source != null) {
                writeToken(json.writeObjectPropertyStart("get"), stamp);
                Json.writeRaw(json.writeBooleanProperty("found", true).writeName("_source"), source);
                json.writeEndObject();
            }
        }

        /** For a document that a script or a pipeline has chosen not to write, and that may not exist. */
        public static Done nothing(String index, String id, boolean dropped) {
            // These are the numbers by which Elasticsearch says that there are none.
            return new Done(index, id, new Stamp(dropped ? -3 : -1, -2, 0), Result.NOOP, 0, 0, false, null);
        }

        public static void writeToken(JsonGenerator json, Stamp stamp) {
            json.writeNumberProperty("_seq_no", stamp.seqNo()).writeNumberProperty("_primary_term", stamp.term());
        }
    }

    record Failed(String index, @Nullable String id, CleaveException failure) implements ItemResult {
        /** About the memory that its reason takes, here and in the answer. */
        public long bytes() {
            return 64 + 3L * failure.reason().length();
        }

        @Override
        public int status() {
            return failure.code().status();
        }

        @Override
        public void writeProperties(JsonGenerator json) {
            json.writeStringProperty("_index", index).writeStringProperty("_id", id);
            Errors.writeCause(json.writeName("error"), failure);
        }
    }
}
