package io.cleave.engine.support.wire;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** How one type is written and read. */
public record Codec<T>(BiConsumer<WireWriter, T> writer, Function<WireReader, T> reader) {
    public static final Codec<Boolean> BOOLEAN = new Codec<>(WireWriter::writeBoolean, WireReader::readBoolean);
    public static final Codec<Long> NUMBER = new Codec<>(WireWriter::writeNumber, WireReader::readNumber);
    public static final Codec<String> STRING = new Codec<>(WireWriter::writeString, WireReader::readString);

    public static final Codec<CleaveException> FAILURE = new Codec<>(
            (out, failure) -> out.writeString(failure.code().name()).writeString(failure.reason()),
            in -> new CleaveException(ErrorCode.valueOf(in.readString()), in.readString()));

    public void write(WireWriter out, T value) {
        writer.accept(out, value);
    }

    public T read(WireReader in) {
        return reader.apply(in);
    }

    public Codec<Optional<T>> optional() {
        return new Codec<>(
                (out, value) -> out.writeOptional(value.orElse(null), writer),
                in -> Optional.ofNullable(in.readOptional(reader)));
    }

    public Codec<List<T>> list() {
        return new Codec<>((out, values) -> out.writeList(values, writer), in -> in.readList(reader));
    }

    /** For a value that takes several times as much as objects as it does in a message, which has been charged already. */
    public Codec<T> chargingEach(int objectBytes) {
        return new Codec<>(writer, in -> {
            MemoryAccount.current().charge(objectBytes);
            return reader.apply(in);
        });
    }
}
