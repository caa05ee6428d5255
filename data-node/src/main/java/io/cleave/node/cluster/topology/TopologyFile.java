package io.cleave.node.cluster.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.WRITE;

import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import io.cleave.node.cluster.files.DurableFiles;
import io.cleave.node.cluster.files.Volume;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * The topology on disk: a header, a snapshot, and the changes since. Each record is a length, a checksum and JSON. The
 * file is written afresh once the changes outweigh the snapshot, so a change costs a constant times its own size.
 *
 * <p>One thread at a time may use it.
 */
final class TopologyFile {
    private static final byte[] HEADER = "cleave-topology-1\n".getBytes(UTF_8);
    private static final int RECORD_PREFIX = 2 * Integer.BYTES;
    private static final long LEAST_BYTES_TO_COMPACT = 1 << 20;

    private final Path file;
    private long snapshotBytes;
    private long end;

    TopologyFile(Path file) {
        this.file = file;
    }

    /** What the file holds. A last record that a crash cut short was never seen by anything, and is dropped. */
    Lineage load() throws IOException {
        if (Files.notExists(file)) {
            return Lineage.of(Topology.NONE);
        }
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        if (bytes.limit() < HEADER.length || !bytes.slice(0, HEADER.length).equals(ByteBuffer.wrap(HEADER))) {
            throw new IOException("%s is not in a format that this version reads".formatted(file));
        }
        byte[] snapshot = nextRecord(bytes.position(HEADER.length));
        if (snapshot == null) {
            throw new IOException("%s is damaged: it has no whole snapshot".formatted(file));
        }
        Lineage lineage = JsonMapper.shared().readValue(snapshot, Lineage.class);
        snapshotBytes = snapshot.length;
        end = bytes.position();
        for (byte[] record = nextRecord(bytes); record != null; record = nextRecord(bytes)) {
            for (TopologyChange change : JsonMapper.shared().readValue(record, TopologyChange[].class)) {
                lineage = lineage.apply(change);
            }
            end = bytes.position();
        }
        return lineage;
    }

    private byte @Nullable [] nextRecord(ByteBuffer bytes) throws IOException {
        if (bytes.remaining() < RECORD_PREFIX) {
            return null;
        }
        int length = bytes.getInt();
        int checksum = bytes.getInt();
        if (length <= 0 || length > bytes.remaining()) {
            return null;
        }
        byte[] record = new byte[length];
        bytes.get(record);
        if (checksum(record) == checksum) {
            return record;
        }
        if (bytes.hasRemaining()) {
            // Later versions were seen and acted on. Going back behind them could undo a cut-over.
            throw new IOException("%s is damaged before byte %d".formatted(file, bytes.position()));
        }
        return null;
    }

    void replace(Lineage lineage) throws IOException {
        ByteBuffer record = record(lineage);
        byte[] content = ByteBuffer.allocate(HEADER.length + record.limit())
                .put(HEADER)
                .put(record)
                .array();
        // If this fails, nobody knows which of the two files is in place: the next change must not append to it.
        end = 0;
        DurableFiles.write(file, content);
        snapshotBytes = record.limit();
        end = content.length;
    }

    /** Stores the changes that led to this result. */
    void append(List<TopologyChange> changes, Lineage result) throws IOException {
        if (end == 0 || end > 2 * snapshotBytes + LEAST_BYTES_TO_COMPACT) {
            replace(result);
            return;
        }
        ByteBuffer record = record(changes);
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
            channel.truncate(end).position(end);
            while (record.hasRemaining()) {
                channel.write(record);
            }
            Volume.MACHINE.syncFile(file, channel, false);
        }
        end += record.limit();
    }

    private static ByteBuffer record(Object value) {
        byte[] json = JsonMapper.shared().writeValueAsBytes(value);
        return ByteBuffer.allocate(RECORD_PREFIX + json.length)
                .putInt(json.length)
                .putInt(checksum(json))
                .put(json)
                .flip();
    }

    private static int checksum(byte[] bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes);
        return (int) checksum.getValue();
    }
}
