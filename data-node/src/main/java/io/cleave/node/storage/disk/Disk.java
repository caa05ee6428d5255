package io.cleave.node.storage.disk;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.model.units.ByteSize;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.config.NodeFolder;
import io.cleave.node.cluster.config.NodeProperties;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * The space on the node's disk. Its last part is a <i>reserve</i>, in which no write is taken and no merge or new core is
 * started, so that what was acknowledged can still be refreshed and committed.
 *
 * <p>Another program can fill the reserve too. So while little is free, the node holds a <i>ballast</i> file, which it
 * deletes to get room back.
 */
@Component
public final class Disk {
    private static final Logger LOG = LoggerFactory.getLogger(Disk.class);
    private static final int RESERVE_SHARE = 20;
    private static final long LARGEST_RESERVE = 1L << 30;
    private static final long LARGEST_BALLAST = 256L << 20;
    private static final long BALLAST_BELOW = 10L << 30;
    private static final Duration READING_LASTS = Duration.ofMillis(10);
    private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);

    private record Reading(long freeBytes, Deadline staleAt) {}

    private final String node;
    private final FileStore store;
    private final Path ballast;
    private final long reserve;
    private final Job watching;
    private volatile Reading reading = new Reading(0, Deadline.now());
    private boolean wasFull;

    public Disk(NodeFolder folder, NodeProperties properties) throws IOException {
        node = properties.node().name();
        store = Files.getFileStore(folder.path());
        ballast = folder.path().resolve("ballast");
        reserve = Math.min(store.getTotalSpace() / RESERVE_SHARE, LARGEST_RESERVE);
        watching = new Job("disk", this::watch, (job, failure) -> {
            LOG.debug("Could not keep the ballast", failure);
            job.wakeAfter(WATCH_INTERVAL);
        });
        watching.wake();
    }

    public long reserveBytes() {
        return reserve;
    }

    /** What can be written before the reserve is reached. It is negative within the reserve. */
    public long spareBytes() {
        return freeBytes() - reserve;
    }

    public boolean hasRoom() {
        return spareBytes() > 0;
    }

    /** Throws, and so fails the caller's core, unless these bytes fit. */
    public void require(long bytes, boolean mayUseReserve) throws IOException {
        long room = mayUseReserve ? freeBytes() : spareBytes();
        if (bytes > room) {
            throw new IOException("the disk of %s is full: %s are needed, and %s are to spare"
                    .formatted(node, ByteSize.format(bytes), ByteSize.format(Math.max(0, room))));
        }
    }

    /** Deletes the ballast if it is needed, without waiting for the next regular look. */
    public void makeRoom() {
        var _ = freeBytes();
    }

    private long freeBytes() {
        Reading last = reading;
        return last.staleAt.hasPassed() ? measure() : last.freeBytes;
    }

    private long measure() {
        try {
            long free = store.getUsableSpace();
            if (free < reserve / 2 && Files.deleteIfExists(ballast)) {
                free = store.getUsableSpace();
            }
            reading = new Reading(free, Deadline.after(READING_LASTS));
            return free;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void watch() throws IOException {
        long free = freeBytes();
        if (wasFull != (free <= reserve)) {
            wasFull = !wasFull;
            LOG.warn(
                    wasFull
                            ? "The disk is full, with {} free: writes are refused"
                            : "The disk has {} free: writes are taken again",
                    ByteSize.format(free));
        }
        if (free > 2 * reserve && free < BALLAST_BELOW && Files.notExists(ballast)) {
            writeBallast();
        }
        watching.wakeAfter(WATCH_INTERVAL);
    }

    /** Random, so that a file system cannot compress it away. */
    private void writeBallast() throws IOException {
        byte[] block = new byte[1 << 20];
        try (OutputStream out = Files.newOutputStream(ballast)) {
            for (long left = Math.min(reserve / 2, LARGEST_BALLAST); left > 0; left -= block.length) {
                ThreadLocalRandom.current().nextBytes(block);
                out.write(block, 0, (int) Math.min(left, block.length));
            }
        }
    }
}
