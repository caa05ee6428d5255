package io.cleave.node.shard.shipping;

import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.storage.folder.SegmentFile;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;
import org.springframework.stereotype.Component;

/** The files that this node keeps for others to copy. A pin that nobody releases lapses once nobody reads from it. */
@Component
public final class Pins {
    static final Action<Chunk, BytesRef> READ = Action.unmetered(
            "files/read",
            new Codec<>(
                    (out, chunk) -> out.writeLong(chunk.pin)
                            .writeString(chunk.file)
                            .writeNumber(chunk.offset)
                            .writeNumber(chunk.length),
                    in -> new Chunk(in.readLong(), in.readString(), in.readNumber(), in.readIntNumber())),
            new Codec<>(WireWriter::writeBytes, WireReader::readBytes));
    /** Releases a pin of another node. */
    public static final Action<Long, Boolean> RELEASE = Action.unmetered("files/release", Codec.NUMBER, Codec.BOOLEAN);

    private static final Duration IDLE_LIFE = Duration.ofMinutes(1);

    record Chunk(long pin, String file, long offset, int length) {}

    private final Map<Long, Pin> pins = new ConcurrentHashMap<>();

    public Pins(Transport transport) {
        transport.serve(READ, (chunk, _) -> read(chunk));
        transport.serve(RELEASE, (id, _) -> release(id));
    }

    /** Opens the files to other nodes, and takes over {@code hold}, which keeps them from being deleted. */
    public Pin pin(Path folder, List<SegmentFile> files, Closeable hold) {
        Pin pin = new Pin(folder, files, hold);
        pins.put(pin.id, pin);
        pin.lapse.wakeAfter(IDLE_LIFE);
        return pin;
    }

    private boolean release(long id) {
        Pin pin = pins.remove(id);
        if (pin != null) {
            pin.lapse.stop();
            IOUtils.closeWhileHandlingException(pin.hold);
        }
        return pin != null;
    }

    private BytesRef read(Chunk chunk) throws IOException {
        Pin pin = pins.get(chunk.pin);
        if (pin == null || !pin.names.contains(chunk.file) || !Files.exists(pin.folder.resolve(chunk.file))) {
            throw new CleaveException(ErrorCode.UNAVAILABLE_SHARDS, "%s is no longer pinned".formatted(chunk.file));
        }
        pin.wasRead = true;
        byte[] bytes = new byte[chunk.length];
        try (InputStream file = Files.newInputStream(pin.folder.resolve(chunk.file))) {
            file.skipNBytes(chunk.offset);
            new DataInputStream(file).readFully(bytes);
        }
        return new BytesRef(bytes);
    }

    /** One set of pinned files. */
    public final class Pin implements AutoCloseable {
        private final long id = ThreadLocalRandom.current().nextLong();
        private final Job lapse = new Job("pin", this::lapseIfIdle, (_, _) -> close());
        private final Path folder;
        private final Set<String> names;
        private final Closeable hold;
        private volatile boolean wasRead;

        private Pin(Path folder, List<SegmentFile> files, Closeable hold) {
            this.folder = folder;
            this.names = files.stream().map(SegmentFile::name).collect(Collectors.toSet());
            this.hold = hold;
        }

        public long id() {
            return id;
        }

        private void lapseIfIdle() {
            if (wasRead) {
                wasRead = false;
                lapse.wakeAfter(IDLE_LIFE);
            } else {
                close();
            }
        }

        @Override
        public void close() {
            release(id);
        }
    }
}
