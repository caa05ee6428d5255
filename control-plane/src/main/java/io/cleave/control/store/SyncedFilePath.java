package io.cleave.control.store;

import java.io.IOException;
import java.nio.channels.FileChannel;
import org.h2.store.fs.FilePathWrapper;

/**
 * An H2 file system in which a write returns only once it is on the disk. H2 never syncs a commit, and trusts instead
 * that the disk has caught up when it reuses space 45 s later. With every write synced, a commit is durable, and space
 * can be reused at once. H2 creates instances by reflection, so the class is public.
 */
public final class SyncedFilePath extends FilePathWrapper {
    static final String SCHEME = "synced";

    @Override
    public String getScheme() {
        return SCHEME;
    }

    @Override
    public FileChannel open(String mode) throws IOException {
        return super.open(mode.equals("rw") ? "rwd" : mode);
    }
}
