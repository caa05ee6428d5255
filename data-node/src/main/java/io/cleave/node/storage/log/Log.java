package io.cleave.node.storage.log;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.cluster.files.DurableFiles;
import io.cleave.node.cluster.files.Volume;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.IOUtils;

/**
 * The log, as a run of files. Any thread may call it.
 *
 * <p>An appended entry is readable at once, and durable once {@link #sync} has returned for it. Threads that ask while
 * an fsync runs share the next one. After a failed write or fsync the log closes itself, since nobody can say what the
 * disk then holds.
 */
public final class Log implements Closeable {
    private static final long FILE_BYTES = 8 << 20;

    private final Path folder;
    private final List<LogFile> files;
    /** Held through an fsync, and so taken before this object's own lock, which appends need. */
    private final Object syncLock = new Object();

    private volatile LogShape shape;
    private volatile long synced;

    private Log(Path folder, List<LogFile> files) {
        this.folder = folder;
        this.files = files;
        List<LogShape.Run> runs = new ArrayList<>();
        files.stream().flatMap(file -> file.shape().runs().stream()).forEach(runs::add);
        this.shape = new LogShape(runs, files.getLast().last());
        this.synced = shape.last();
    }

    /** An empty log that continues from this position, which this epoch wrote. */
    public static Log create(Path folder, long position, long epoch) throws IOException {
        return new Log(folder, new ArrayList<>(List.of(LogFile.create(folder, position, epoch))));
    }

    public static Log open(Path folder) throws IOException {
        List<Path> paths = DurableFiles.list(folder).stream()
                .filter(path -> path.toString().endsWith(LogFile.SUFFIX))
                .toList();
        if (paths.isEmpty()) {
            throw new CorruptIndexException("the log has no files", folder.toString());
        }
        List<LogFile> files = new ArrayList<>();
        try {
            for (Path path : paths) {
                files.add(LogFile.open(path, path.equals(paths.getLast())));
                if (files.size() > 1
                        && files.get(files.size() - 2).last() != files.getLast().base()) {
                    throw new CorruptIndexException("the entries before this file are missing", path.toString());
                }
            }
            return new Log(folder, files);
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeWhileHandlingException(files);
            throw failure;
        }
    }

    public LogShape shape() {
        return shape;
    }

    public long last() {
        return shape.last();
    }

    public long synced() {
        return synced;
    }

    public long bytes() {
        return bytesAfter(shape.base());
    }

    public synchronized long bytesAfter(long position) {
        long bytes = 0;
        for (LogFile file : files) {
            bytes += file.bytesAfter(position);
        }
        return bytes;
    }

    /** Returns the entry's position. */
    public synchronized long append(long epoch, BytesRef body) throws IOException {
        LogEntry entry = new LogEntry(last() + 1, epoch, body);
        try {
            files.getLast().append(entry, synced);
        } catch (IOException failure) {
            IOUtils.closeWhileHandlingException(files);
            throw failure;
        }
        shape = shape.plus(epoch);
        return entry.position();
    }

    /** Makes every entry up to the position durable. */
    public void sync(long position) throws IOException {
        if (synced >= position) {
            return;
        }
        synchronized (syncLock) {
            if (synced >= position) {
                return;
            }
            LogFile newest;
            long through;
            boolean full;
            synchronized (this) {
                newest = files.getLast();
                through = last();
                full = newest.bytes() >= FILE_BYTES;
            }
            if (full) {
                roll();
            } else {
                force(newest, through);
            }
        }
    }

    private void force(LogFile file, long through) throws IOException {
        try {
            file.force();
        } catch (IOException failure) {
            // A second fsync could succeed without writing what the first one lost.
            IOUtils.closeWhileHandlingException(file);
            throw failure;
        }
        synced = through;
    }

    private synchronized void roll() throws IOException {
        force(files.getLast(), last());
        files.add(LogFile.create(folder, last(), shape.epochAt(last())));
    }

    /**
     * Entries after one position and up to another, in order: about this many bytes of them, and at least one if the
     * range holds any.
     *
     * @throws CleaveException if the first of them has been discarded
     */
    public synchronized List<LogEntry> read(long after, long through, int maxBytes) throws IOException {
        if (after < shape.base()) {
            throw new CleaveException(
                    ErrorCode.UNAVAILABLE_SHARDS,
                    "the log starts after %d, not after %d".formatted(shape.base(), after));
        }
        List<LogEntry> entries = new ArrayList<>();
        for (LogFile file : files) {
            if (after < Math.min(through, file.last())) {
                file.read(after, through, maxBytes, entries);
                break;
            }
        }
        return entries;
    }

    /** Drops a tail that the primary does not have. */
    public void truncateAfter(long position) throws IOException {
        synchronized (syncLock) {
            synchronized (this) {
                // Newest first, each one durably, so that a crash leaves a log without a gap.
                while (files.getLast().base() > position) {
                    files.removeLast().delete();
                    Volume.MACHINE.syncFolder(folder);
                }
                files.getLast().truncateAfter(position);
                shape = shape.through(position);
                synced = position;
            }
        }
    }

    /** Frees the files that hold nothing after the position. */
    public void discardThrough(long position) throws IOException {
        synchronized (syncLock) {
            synchronized (this) {
                if (files.getLast().base() < Math.min(position, last())) {
                    roll();
                }
                while (files.size() > 1 && files.getFirst().last() <= position) {
                    files.removeFirst().delete();
                    Volume.MACHINE.syncFolder(folder);
                }
                shape = shape.after(files.getFirst().base());
            }
        }
    }

    @Override
    public void close() throws IOException {
        synchronized (syncLock) {
            synchronized (this) {
                IOUtils.close(files);
            }
        }
    }
}
