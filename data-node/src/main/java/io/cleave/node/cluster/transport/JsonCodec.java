package io.cleave.node.cluster.transport;

import io.cleave.engine.support.wire.Codec;
import org.apache.lucene.util.BytesRef;
import tools.jackson.databind.json.JsonMapper;

/** For rare messages of many fields, where a codec by hand would save nothing worth its lines. */
public final class JsonCodec {
    private JsonCodec() {}

    public static <T> Codec<T> of(Class<T> type) {
        return new Codec<>(
                (out, value) -> out.writeBytes(new BytesRef(JsonMapper.shared().writeValueAsBytes(value))), in -> {
                    BytesRef json = in.readBytes();
                    return JsonMapper.shared().readValue(json.bytes, json.offset, json.length, type);
                });
    }
}
