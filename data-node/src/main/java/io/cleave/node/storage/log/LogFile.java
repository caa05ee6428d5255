package io.cleave.node.storage.log;

import io.cleave.node.cluster.files.DurableFiles;
import io.cleave.node.cluster.files.Volume;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.util.ArrayUtil;
import org.apache.lucene.util.BytesRef;

/**
 * One file of a log. Its first frame is no entry: it holds the position and epoch that the file continues from, and the
 * format's name and version. {@link Log} guards every call but {@link #force}.
 */
final class LogFile implements Closeable {
    static final String SUFFIX = ".log";
    private static final BytesRef FORMAT = new BytesRef("cleave log 1");
    /** The JDK copies through a native buffer as large as one call, and keeps that buffer for each thread. */
    private static final int LARGEST_CALL = 1 << 20;

    private final Path path;
    private final FileChannel channel;
    private final long base;
    private LogShape shape;
    /** Where the frame of each position ends, from {@link #base} on. */
    private long[] ends;

    private LogFile(Path path, LogEntry opening) throws IOException {
        this.path = path;
        this.channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
        this.base = opening.position();
        this.shape = LogShape.empty(base, opening.epoch());
        this.ends = new long[] {Frame.BYTES + FORMAT.length};
        channel.position(bytes());
    }

    static LogFile create(Path folder, long base, long epoch) throws IOException {
        LogEntry opening = new LogEntry(base, epoch, FORMAT);
        byte[] content = Arrays.copyOf(Frame.of(opening, base).toBuffer().array(), Frame.BYTES + FORMAT.length);
        System.arraycopy(FORMAT.bytes, 0, content, Frame.BYTES, FORMAT.length);
        Path path = folder.resolve("%019d%s".formatted(base, SUFFIX));
        DurableFiles.write(path, content);
        return new LogFile(path, opening);
    }

    /** Checks every entry. Only the newest file can have a torn tail, which is dropped; other damage is corruption. */
    static LogFile open(Path path, boolean newest) throws IOException {
        byte[] bytes = Files.readAllBytes(path);
        LogEntry opening = Frame.entryAt(bytes, 0);
        if (opening == null) {
            throw new CorruptIndexException("the log's header is damaged", path.toString());
        }
        if (!opening.body().equals(FORMAT)) {
            throw new IOException("%s has the format [%s], and this release reads [%s]"
                    .formatted(path, opening.body().utf8ToString(), FORMAT.utf8ToString()));
        }
        LogFile file = new LogFile(path, opening);
        for (LogEntry entry = Frame.entryAt(bytes, (int) file.bytes());
                entry != null && entry.position() == file.last() + 1;
                entry = Frame.entryAt(bytes, (int) file.bytes())) {
            file.note(entry);
        }
        if (file.bytes() < bytes.length && (!newest || wasSynced(bytes, (int) file.bytes(), file.last() + 1))) {
            file.close();
            throw new CorruptIndexException("position %d is damaged".formatted(file.last() + 1), path.toString());
        }
        // After a crash of the process alone, what was read may still be only in the page cache.
        file.truncateAfter(file.last());
        return file;
    }

    private static boolean wasSynced(byte[] bytes, int from, long position) {
        for (int offset = from; offset < bytes.length; offset++) {
            Frame later = Frame.at(bytes, offset);
            if (later != null && later.synced() >= position) {
                return true;
            }
        }
        return false;
    }

    LogShape shape() {
        return shape;
    }

    long base() {
        return base;
    }

    long last() {
        return shape.last();
    }

    long bytes() {
        return endOf(last());
    }

    long bytesAfter(long position) {
        return bytes() - endOf(Math.clamp(position, base, last()));
    }

    private long endOf(long position) {
        return ends[(int) (position - base)];
    }

    private void note(LogEntry entry) {
        long end = bytes() + Frame.BYTES + entry.body().length;
        shape = shape.plus(entry.epoch());
        ends = ArrayUtil.grow(ends, (int) (last() - base) + 1);
        ends[(int) (last() - base)] = end;
    }

    void append(LogEntry entry, long synced) throws IOException {
        BytesRef body = entry.body();
        ByteBuffer header = Frame.of(entry, synced).toBuffer();
        for (int done = 0; header.hasRemaining() || done < body.length; ) {
            ByteBuffer part =
                    ByteBuffer.wrap(body.bytes, body.offset + done, Math.min(LARGEST_CALL, body.length - done));
            channel.write(new ByteBuffer[] {header, part});
            done = part.position() - body.offset;
        }
        note(entry);
    }

    /** Adds the entries after one position and up to another: as many as fit the size, and at least one. */
    void read(long after, long through, int maxBytes, List<LogEntry> into) throws IOException {
        long start = endOf(after);
        long until = after + 1;
        while (until < Math.min(through, last()) && endOf(until + 1) - start <= maxBytes) {
            until++;
        }
        byte[] bytes = new byte[Math.toIntExact(endOf(until) - start)];
        for (int done = 0; done < bytes.length; ) {
            int count = channel.read(
                    ByteBuffer.wrap(bytes, done, Math.min(LARGEST_CALL, bytes.length - done)), start + done);
            if (count < 0) {
                throw new EOFException("%s ends before position %d".formatted(path, until));
            }
            done += count;
        }
        for (long position = after + 1; position <= until; position++) {
            LogEntry entry = Frame.entryAt(bytes, (int) (endOf(position - 1) - start));
            if (entry == null) {
                throw new CorruptIndexException("position %d is damaged".formatted(position), path.toString());
            }
            into.add(entry);
        }
    }

    void truncateAfter(long position) throws IOException {
        shape = shape.through(position);
        channel.truncate(bytes()).position(bytes());
        Volume.MACHINE.syncFile(path, channel, true);
    }

    void force() throws IOException {
        Volume.MACHINE.syncFile(path, channel, false);
    }

    void delete() throws IOException {
        close();
        Files.delete(path);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
