package io.cleave.node.shard.role;

import io.cleave.model.control.CoreReport;
import io.cleave.model.topology.Shard;
import java.io.Closeable;
import java.io.IOException;
import org.apache.lucene.index.DirectoryReader;

/**
 * A core as a primary of one term, or as a replica. A core changes its role by closing one and opening the next from
 * disk, so a promotion and a restart are one path.
 */
public interface Role extends Closeable {
    /** Whether this is still the role that the topology gives the core. */
    boolean fits(Shard shard);

    /** The topology has changed. Must not block. */
    void review();

    /** Must not block. */
    CoreReport report();

    /** As {@link io.cleave.node.shard.serving.Readers#acquire}, for a shard that owns its range. */
    DirectoryReader acquireReader();

    /** Saves what would spare the next role a long replay. The role is closed next. */
    void handOver() throws IOException;
}
