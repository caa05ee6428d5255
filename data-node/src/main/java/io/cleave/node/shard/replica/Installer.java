package io.cleave.node.shard.replica;

import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.shard.replication.ToReplica;
import io.cleave.node.shard.role.LedgerExpiry;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.shard.shipping.FileFetcher;
import io.cleave.node.storage.folder.Checkpoint;
import io.cleave.node.storage.folder.CommitMark;
import io.cleave.node.storage.folder.CoreFolder;
import io.cleave.node.storage.folder.Journal;
import io.cleave.node.storage.folder.LatestCheckpoint;
import io.cleave.node.storage.folder.SegmentFile;
import io.cleave.node.storage.log.Log;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Takes a primary's checkpoints: fetches their files, opens them for searches, and commits one now and then. */
final class Installer implements Closeable {
    /** The disk is short when it could not take this many more copies of the core. */
    private static final int SHORT_OF_COPIES = 2;

    private static final long WORTH_A_COMMIT = 8 << 20;

    private final RoleContext roleContext;
    private final CoreFolder folder;
    private final ReplicaLog log;
    private final LatestCheckpoint latest = new LatestCheckpoint();
    private final Job committing;
    private final LedgerExpiry ledgerExpiry;

    private volatile @Nullable ShippedIndex index;
    private long committedSequence = -1;

    Installer(RoleContext roleContext, CoreFolder folder, ReplicaLog log) {
        this.roleContext = roleContext;
        this.folder = folder;
        this.log = log;
        this.ledgerExpiry =
                new LedgerExpiry(roleContext, () -> List.of(log.journal().committedLedger()));
        this.committing = roleContext.job("commit", this::commit);
    }

    LatestCheckpoint latest() {
        return latest;
    }

    /** Whether the open checkpoint is this one of this epoch, or a later one. */
    boolean holds(long epoch, long sequence) {
        ShippedIndex current = index;
        return current != null && current.epoch() == epoch && latest.sequence() >= sequence;
    }

    synchronized void install(ToReplica.Install install, String primary) throws IOException {
        long epoch = install.from().epoch();
        log.checkPrimary(epoch);
        ShippedIndex current = index;
        try (FileFetcher.Fetch fetch = roleContext
                .node()
                .fetcher()
                .start(install.restart() != null, () -> log.checkPrimary(epoch))
                .telling(install.restart() == null ? _ -> {} : roleContext.owner()::reportFetched)) {
            FileFetcher.Origin origin = roleContext.node().fetcher().pinnedOn(primary, install.pin());
            if (current == null || current.epoch() != epoch || install.restart() != null) {
                installAfresh(install, fetch, origin);
            } else if (install.sequence() > latest.sequence()) {
                Checkpoint previous = latest.peek();
                fetch(current, fetch, origin, install.manifest().files());
                publish(
                        current,
                        install,
                        current.open(install.manifest(), previous == null ? null : previous.reader()));
                // Only a commit frees the segments that a merge has replaced.
                boolean isShort = roleContext.node().disk().spareBytes()
                        < SHORT_OF_COPIES * install.manifest().bytes();
                boolean freesMuch = current.replacedBytes() > WORTH_A_COMMIT;
                committing.wakeAfter(
                        isShort || freesMuch
                                ? Duration.ZERO
                                : log.journal().commitDelay(roleContext.refreshInterval()));
            }
        }
        roleContext.changed();
        roleContext.owner().reportChanged();
    }

    /** Another primary may have used the old files' names, so they are reused by content only, in a new folder. */
    private void installAfresh(ToReplica.Install install, FileFetcher.Fetch fetch, FileFetcher.Origin origin)
            throws IOException {
        Path draft = folder.draft("index");
        ShippedIndex fresh = new ShippedIndex(install.from().epoch(), draft, roleContext.openDirectory(draft));
        Path replaced = folder.holdsData() ? folder.index() : fresh.path();
        DirectoryReader reader = null;
        try {
            fetch(fresh, fetch, origin, install.manifest().files());
            reader = fresh.open(install.manifest(), null);
            CommitMark restart = install.restart();
            CommitMark mark = restart == null ? log.journal().markAt(install.position()) : restart;
            fresh.commit(reader, mark);
            if (restart == null) {
                folder.adopt(fresh.path(), folder.log());
                log.journal().committed(mark);
                freeLog();
            } else {
                log.restart(install.from().epoch(), mark.position(), () -> {
                    Path logFolder = folder.draft("log");
                    Journal journal = new Journal(
                            Log.create(
                                    logFolder, mark.position(), install.from().epoch()),
                            mark);
                    folder.adopt(fresh.path(), logFolder);
                    return journal;
                });
            }
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeWhileHandlingException(reader, fresh, () -> folder.discard(fresh.path()));
            throw failure;
        }
        ShippedIndex old = index;
        // While the two differ, no lease of either epoch may be matched against the sequence.
        index = null;
        roleContext.node().localFiles().withdraw(replaced);
        publish(fresh, install, reader);
        index = fresh;
        committedSequence = install.sequence();
        IOUtils.close(old);
    }

    private void publish(ShippedIndex holder, ToReplica.Install install, DirectoryReader reader) throws IOException {
        roleContext.node().budget().segments().count(reader);
        latest.replace(new Checkpoint(install.sequence(), install.position(), reader, install.manifest()));
        roleContext.node().localFiles().offer(holder.path(), install.manifest().files());
        ledgerExpiry.schedule();
    }

    /** Takes no lock, so that checkpoints go on arriving beside a large segment. */
    void prefetch(ToReplica.Prefetch prefetch, String primary) throws IOException {
        long epoch = prefetch.from().epoch();
        ShippedIndex current = index;
        if (current != null && current.epoch() == epoch) {
            try (FileFetcher.Fetch fetch = roleContext.node().fetcher().start(false, () -> log.checkPrimary(epoch))) {
                fetch(current, fetch, roleContext.node().fetcher().pinnedOn(primary, prefetch.pin()), prefetch.files());
            } catch (IOException failure) {
                // A newer primary's first checkpoint deletes the folder, which is no fault of the disk.
                log.checkPrimary(epoch);
                throw failure;
            }
        }
    }

    private static void fetch(
            ShippedIndex into, FileFetcher.Fetch fetch, FileFetcher.Origin origin, List<SegmentFile> files)
            throws IOException {
        for (SegmentFile file : into.lacking(files)) {
            fetch.into(into.path(), origin, file);
            into.arrived(file);
        }
    }

    synchronized void commit() throws IOException {
        ShippedIndex current = index;
        Checkpoint checkpoint = latest.peek();
        if (current == null || checkpoint == null) {
            return;
        }
        roleContext.node().disk().makeRoom();
        if (checkpoint.sequence() == committedSequence && !current.awaitsCheckpoint()) {
            freeLog();
            return;
        }
        CommitMark mark = log.journal().markAt(checkpoint.position());
        current.commit(checkpoint.reader(), mark);
        committedSequence = checkpoint.sequence();
        log.journal().committed(mark);
        freeLog();
        if (current.awaitsCheckpoint()) {
            committing.wakeAfter(log.journal().commitDelay(roleContext.refreshInterval()));
        }
    }

    /** The topology has changed, so log that was kept for a reshard may be free. */
    void review() {
        if (log.holdsData() && log.journal().holdsCommittedLog()) {
            committing.wakeAfter(RoleContext.LEASE);
        }
    }

    private void freeLog() throws IOException {
        log.journal().free(() -> roleContext.logNeededAfter(log.journal().log()));
        roleContext.owner().reportChanged();
    }

    @Override
    public synchronized void close() throws IOException {
        committing.stop();
        ledgerExpiry.stop();
        ShippedIndex current = index;
        index = null;
        IOUtils.close(latest, current);
    }
}
