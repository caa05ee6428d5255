package io.cleave.node.storage.folder;

import io.cleave.model.control.CoreReport;
import java.io.Closeable;
import java.io.IOException;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.StandardDirectoryReader;

/**
 * An open checkpoint. Whoever is handed one holds a reference to its reader, and closes it to let go. On a primary that
 * reference also keeps the files from being deleted.
 *
 * @param sequence counts one epoch's checkpoints
 */
public record Checkpoint(long sequence, long position, DirectoryReader reader, Manifest manifest) implements Closeable {
    public SegmentInfos segments() {
        return segmentsOf(reader);
    }

    /** The segments of a reader that a core opened, before it is a checkpoint. */
    public static SegmentInfos segmentsOf(DirectoryReader reader) {
        return ((StandardDirectoryReader) reader).getSegmentInfos();
    }

    /** Reads every file of a core's reader, and throws if one does not match its checksum. */
    public static void verify(DirectoryReader reader) throws IOException {
        for (LeafReaderContext segment : reader.leaves()) {
            segment.reader().checkIntegrity();
        }
    }

    public CoreReport.Size size(long logBytes, boolean settling) {
        return new CoreReport.Size(reader.numDocs(), reader.numDeletedDocs(), manifest.bytes(), logBytes, settling);
    }

    @Override
    public void close() throws IOException {
        reader.decRef();
    }
}
