package io.cleave.node.http;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.lucene.util.BytesRef;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/** The JSON of requests and answers. */
public final class Json {
    public static final int MAX_DEPTH = 400;

    public static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                    .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
                    .disable(JsonFactory.Feature.CHARSET_DETECTION)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MAX_DEPTH)
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .build();

    private Json() {}

    /** The caller closes it, which returns its buffers to their pool. */
    public static JsonParser parser(BytesRef json) {
        return MAPPER.createParser(json.bytes, json.offset, json.length);
    }

    /** Reads an object as mutable maps and lists, in the order of the text. */
    public static Map<String, Object> readObject(BytesRef json) {
        if (MAPPER.readValue(json.bytes, json.offset, json.length, Object.class) instanceof Map<?, ?> object) {
            return asObject(object);
        }
        throw new CleaveException(ErrorCode.X_CONTENT_PARSE, "expected a JSON object");
    }

    @SuppressWarnings("unchecked") // The keys of a JSON object are strings.
    public static Map<String, Object> asObject(Map<?, ?> parsed) {
        return (Map<String, Object>) parsed;
    }

    public static BytesRef write(Consumer<JsonGenerator> writer) {
        return write(256, writer);
    }

    /** Writes into an array that starts at this size, so that a good guess saves all copying. */
    public static BytesRef write(int expectedBytes, Consumer<JsonGenerator> writer) {
        Output output = new Output(expectedBytes);
        try (JsonGenerator json = MAPPER.createGenerator(output)) {
            writer.accept(json);
        }
        return output.written;
    }

    /** Splices in a value that is valid JSON already, with one copy. The generator must come from {@link #write}. */
    public static void writeRaw(JsonGenerator json, BytesRef value) {
        json.writeRawValue("").flush();
        ((Output) json.streamWriteOutputTarget()).write(value.bytes, value.offset, value.length);
    }

    private static final class Output extends OutputStream {
        final BytesRef written;

        Output(int expectedBytes) {
            written = new BytesRef(expectedBytes);
        }

        @Override
        public void write(int value) {
            write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            int needed = Math.addExact(written.length, length);
            if (needed > written.bytes.length) {
                written.bytes = Arrays.copyOf(written.bytes, Math.max(needed, written.bytes.length * 2));
            }
            System.arraycopy(bytes, offset, written.bytes, written.length, length);
            written.length = needed;
        }
    }
}
