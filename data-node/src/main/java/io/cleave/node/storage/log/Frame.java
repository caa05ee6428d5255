package io.cleave.node.storage.log;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/**
 * The header before each entry's body. It has a checksum of its own, so that it can be recognised after damage.
 *
 * @param synced the last position that was on disk when this entry was written: damage up to there is not a torn tail
 */
record Frame(long position, long epoch, long synced, int bodyLength, int bodyChecksum) {
    static final int BYTES = 3 * Long.BYTES + 3 * Integer.BYTES;

    static Frame of(LogEntry entry, long synced) {
        return new Frame(entry.position(), entry.epoch(), synced, entry.body().length, checksum(entry.body()));
    }

    /** The header at this offset, or null if the bytes there are not one. */
    static @Nullable Frame at(byte[] bytes, int offset) {
        if (bytes.length - offset < BYTES) {
            return null;
        }
        ByteBuffer header = ByteBuffer.wrap(bytes, offset, BYTES);
        Frame frame = new Frame(header.getLong(), header.getLong(), header.getLong(), header.getInt(), header.getInt());
        return header.getInt() == checksum(new BytesRef(bytes, offset, BYTES - Integer.BYTES)) ? frame : null;
    }

    /** The entry whose header is at this offset, or null if any of it is missing or damaged. */
    static @Nullable LogEntry entryAt(byte[] bytes, int offset) {
        Frame frame = at(bytes, offset);
        if (frame == null || frame.bodyLength < 0 || frame.bodyLength > bytes.length - offset - BYTES) {
            return null;
        }
        BytesRef body = new BytesRef(bytes, offset + BYTES, frame.bodyLength);
        return checksum(body) == frame.bodyChecksum ? new LogEntry(frame.position, frame.epoch, body) : null;
    }

    ByteBuffer toBuffer() {
        ByteBuffer header = ByteBuffer.allocate(BYTES);
        header.putLong(position)
                .putLong(epoch)
                .putLong(synced)
                .putInt(bodyLength)
                .putInt(bodyChecksum);
        return header.putInt(checksum(new BytesRef(header.array(), 0, header.position())))
                .flip();
    }

    private static int checksum(BytesRef bytes) {
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.bytes, bytes.offset, bytes.length);
        return (int) checksum.getValue();
    }
}
