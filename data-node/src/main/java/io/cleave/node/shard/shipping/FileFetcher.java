package io.cleave.node.shard.shipping;

import io.cleave.engine.support.concurrent.Futures;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.RateLimit;
import io.cleave.node.cluster.topology.Throttle;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.storage.disk.Disk;
import io.cleave.node.storage.folder.SegmentFile;
import io.cleave.node.storage.folder.SegmentFile.Content;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongConsumer;
import java.util.zip.CRC32;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** Fills folders with pinned files. Bytes cross the network to a node once, however many of its cores need them. */
@Component
public final class FileFetcher {
    private static final long TOLD_STEP_BYTES = 256 << 10;

    private static final int CHUNK_BYTES = 512 << 10;
    private static final Duration CHUNK_TIMEOUT = Duration.ofSeconds(30);

    /** Where files come from. Its text names it in errors. */
    public interface Origin {
        int chunkBytes();

        /** A file is read from its start, one whole chunk after another. */
        CompletableFuture<BytesRef> read(SegmentFile file, long offset, int length);
    }

    private final class Peer implements Origin {
        private final String node;
        private final long pin;

        Peer(String node, long pin) {
            this.node = node;
            this.pin = pin;
        }

        @Override
        public int chunkBytes() {
            return CHUNK_BYTES;
        }

        @Override
        public CompletableFuture<BytesRef> read(SegmentFile file, long offset, int length) {
            return transport.send(node, Pins.READ, new Pins.Chunk(pin, file.name(), offset, length), CHUNK_TIMEOUT);
        }

        @Override
        public String toString() {
            return node;
        }
    }

    private final Transport transport;
    private final LocalFiles localFiles;
    private final Disk disk;
    private final Throttle throttle;
    private final Counter linkedBytes;
    private final Counter copiedBytes;
    /** What open fetches have copied or are copying, which no core offers yet. */
    private final Map<Content, CompletableFuture<Path>> arriving = new ConcurrentHashMap<>();

    public FileFetcher(
            Transport transport, LocalFiles localFiles, Disk disk, MeterRegistry meters, Topologies topologies) {
        this.transport = transport;
        this.localFiles = localFiles;
        this.disk = disk;
        this.throttle = new Throttle(topologies, RateLimit.COPYING);
        this.linkedBytes = meters.counter("cleave.segments.fetched.bytes", "by", "link");
        this.copiedBytes = meters.counter("cleave.segments.fetched.bytes", "by", "copy");
    }

    /** The files that a node has pinned. */
    public Origin pinnedOn(String node, long pin) {
        return new Peer(node, pin);
    }

    /**
     * Starts a fetch. Close it once the core that it fills has offered the files to {@link LocalFiles}.
     *
     * @param throttled whether it makes a core, and so may be slowed, and must leave the disk's reserve alone
     * @param checkWanted throws if the files are no longer wanted
     */
    public Fetch start(boolean throttled, Runnable checkWanted) {
        return new Fetch(throttled, checkWanted);
    }

    /** One thread's fetching for one folder. */
    public final class Fetch implements AutoCloseable {
        private final boolean throttled;
        private final Runnable checkWanted;
        private final Map<Content, CompletableFuture<Path>> claimed = new HashMap<>();

        private LongConsumer listener = _ -> {};
        private long arrived;
        private long told;

        private Fetch(boolean throttled, Runnable checkWanted) {
            this.throttled = throttled;
            this.checkWanted = checkWanted;
        }

        /** Now and then the listener hears how many bytes have arrived. */
        public Fetch telling(LongConsumer listener) {
            this.listener = listener;
            return this;
        }

        private void count(long bytes) {
            arrived += bytes;
            if (arrived - told >= Math.max(TOLD_STEP_BYTES, told / 50)) {
                told = arrived;
                listener.accept(arrived);
            }
        }

        /** Holds other work that makes a core to the same rate as copying. Any thread may call it. */
        public void pace(long bytes) throws IOException {
            checkWanted.run();
            disk.require(bytes, false);
            throttle.pause(bytes);
        }

        /** Puts the file in the folder, whole or not at all. It is not fsynced. */
        public void into(Path folder, Origin origin, SegmentFile file) throws IOException {
            checkWanted.run();
            Path draft = folder.resolve("arriving-" + UUID.randomUUID());
            try {
                fetch(origin, file, draft, folder.resolve(file.name()));
            } finally {
                Files.deleteIfExists(draft);
            }
        }

        private void fetch(Origin origin, SegmentFile file, Path draft, Path target) throws IOException {
            CompletableFuture<Path> mine = new CompletableFuture<>();
            try {
                if (file.content().isShareable() && link(file.content(), draft, mine)) {
                    linkedBytes.increment((double) file.content().length());
                    count(file.content().length());
                } else {
                    copy(origin, file, draft);
                }
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                // If the copy failed, those who wait find no file there and copy it themselves.
                mine.complete(target);
            }
        }

        private boolean link(Content content, Path draft, CompletableFuture<Path> mine) throws IOException {
            if (localFiles.link(content, draft)) {
                return true;
            }
            CompletableFuture<Path> theirs = arriving.putIfAbsent(content, mine);
            if (theirs == null) {
                claimed.put(content, mine);
                return false;
            }
            return LocalFiles.tryLink(Futures.await(theirs), draft) || localFiles.link(content, draft);
        }

        private void copy(Origin origin, SegmentFile file, Path draft) throws IOException {
            long length = file.content().length();
            disk.require(length, !throttled);
            int step = origin.chunkBytes();
            // Lucene's checksum covers all but its own eight bytes, which end the file.
            long checked = length - Long.BYTES;
            CRC32 checksum = new CRC32();
            try (OutputStream out = Files.newOutputStream(draft)) {
                CompletableFuture<BytesRef> next = request(origin, file, 0);
                for (long offset = 0; offset < length; offset += step) {
                    BytesRef chunk = Futures.await(next);
                    checkWanted.run();
                    if (offset + step < length) {

                        next = request(origin, file, offset + step);
                    }
                    checksum.update(chunk.bytes, chunk.offset, Math.clamp(checked - offset, 0, chunk.length));
                    out.write(chunk.bytes, chunk.offset, chunk.length);
                    copiedBytes.increment(chunk.length);
                    count(chunk.length);
                }
            }
            if (checksum.getValue() != file.content().checksum()) {
                throw new CleaveException(
                        ErrorCode.CORRUPT_INDEX,
                        "%s from %s does not match its checksum".formatted(file.name(), origin));
            }
        }

        private CompletableFuture<BytesRef> request(Origin origin, SegmentFile file, long offset) {
            int length = (int) Math.min(origin.chunkBytes(), file.content().length() - offset);
            if (throttled) {
                throttle.pause(length);
            }
            return origin.read(file, offset, length);
        }

        @Override
        public void close() {
            claimed.forEach(arriving::remove);
        }
    }
}
