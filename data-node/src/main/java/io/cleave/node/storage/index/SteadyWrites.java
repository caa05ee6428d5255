package io.cleave.node.storage.index;

import java.io.IOException;
import java.util.List;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FilterDirectory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.store.RateLimitedIndexOutput;

/**
 * Has a large file reach the disk while it is written. Otherwise all of it goes at once, when it is committed or the kernel tires of it,
 * and every write's fsync of the log waits behind that. It is for work in the background, which can afford to wait for the disk.
 */
final class SteadyWrites extends FilterDirectory {
    private static final long BYTES_PER_SYNC = 2 << 20;

    SteadyWrites(Directory directory) {
        super(directory);
    }

    @Override
    public IndexOutput createOutput(String name, IOContext context) throws IOException {
        Pace pace = new Pace(BYTES_PER_SYNC) {
            @Override
            public long pause(long bytes) throws IOException {
                in.sync(List.of(name));
                return 0;
            }
        };
        return new RateLimitedIndexOutput(pace, in.createOutput(name, context));
    }
}
