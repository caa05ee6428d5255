package io.cleave.engine.search.run;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import tools.jackson.core.JsonGenerator;

/** A shard that a partial answer leaves out. */
public record ShardFailure(String index, int shard) {
    static final int MOST_SHOWN = 100;
    static final Codec<ShardFailure> CODEC = new Codec<>(
            (out, failure) -> out.writeString(failure.index).writeNumber(failure.shard),
            in -> new ShardFailure(in.readString(), in.readIntNumber()));

    public CleaveException cause() {
        return new CleaveException(
                ErrorCode.UNAVAILABLE_SHARDS, "no copy of shard %d of [%s] can answer".formatted(shard, index));
    }

    void write(JsonGenerator json) {
        json.writeStartObject().writeNumberProperty("shard", shard).writeStringProperty("index", index);
        Errors.writeCause(json.writeName("reason"), cause());
        json.writeEndObject();
    }
}
