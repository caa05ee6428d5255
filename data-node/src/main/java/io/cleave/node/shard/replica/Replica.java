package io.cleave.node.shard.replica;

import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.topology.Shard;
import io.cleave.node.cluster.concurrent.Job;
import io.cleave.node.cluster.files.Volume;
import io.cleave.node.shard.replication.ToPrimary;
import io.cleave.node.shard.replication.ToReplica;
import io.cleave.node.shard.role.Role;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.folder.Checkpoint;
import io.cleave.node.storage.folder.CommitMark;
import io.cleave.node.storage.folder.CoreFolder;
import io.cleave.node.storage.folder.Epochs;
import io.cleave.node.storage.folder.Journal;
import io.cleave.node.storage.folder.Manifest;
import io.cleave.node.storage.index.SettlingPolicy;
import io.cleave.node.storage.log.Log;
import io.cleave.node.storage.log.LogShape;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.IOUtils;

/** The replica role. It does as its primary says, whichever that is, so it lasts across terms. */
public final class Replica implements Role {
    private static final Duration FIRST_GREETING = Duration.ofMillis(200);
    private static final Duration GREETING_INTERVAL = Duration.ofSeconds(2);

    private final RoleContext roleContext;
    private final ReplicaLog log;
    private final Installer installer;
    private final SearchLease lease;
    private final Job greeting;

    /** Opens what the folder holds, which may be nothing. Searches wait for the first checkpoint from a primary. */
    public Replica(RoleContext roleContext, CoreFolder folder) throws IOException {
        this.roleContext = roleContext;
        this.log = new ReplicaLog(roleContext, folder.holdsData() ? openJournal(roleContext, folder) : null);
        this.installer = new Installer(roleContext, folder, log);
        this.lease = new SearchLease(roleContext, installer);
        this.greeting =
                new Job(roleContext.core() + " greeting", this::greet, (job, _) -> job.wakeAfter(GREETING_INTERVAL));
        greeting.wakeAfter(FIRST_GREETING);
    }

    private static Journal openJournal(RoleContext roleContext, CoreFolder folder) throws IOException {
        try (Directory directory = Volume.segmentsIn(folder.index())) {
            SegmentInfos commit = SegmentInfos.readLatestCommit(directory);
            roleContext
                    .node()
                    .localFiles()
                    .offer(
                            folder.index(),
                            Manifest.of(commit, directory, List.of()).files());
            CommitMark mark = CommitMark.from(commit.getUserData());
            return new Journal(Log.open(folder.log()), mark);
        }
    }

    /** The primary of an idle shard would not otherwise notice that this replica has restarted. */
    private void greet() {
        if (!log.hasJoined()) {
            roleContext.call(roleContext.shard().primary(), ToPrimary.GREET, roleContext.core(), GREETING_INTERVAL);
        }
    }

    public Optional<LogShape> join(ToReplica.From from) {
        return log.join(from.epoch());
    }

    public boolean confirm(ToReplica.From from) {
        log.confirm(from.epoch());
        return roleContext.node().disk().hasRoom();
    }

    public boolean append(ToReplica.Append append) {
        return roleContext.guard(() -> {
            boolean hasRoom = roleContext.node().disk().hasRoom();
            log.append(append);
            return hasRoom;
        });
    }

    public boolean install(ToReplica.Install install, String primary) {
        return roleContext.perform(() -> installer.install(install, primary));
    }

    public boolean prefetch(ToReplica.Prefetch prefetch, String primary) {
        return roleContext.perform(() -> installer.prefetch(prefetch, primary));
    }

    @Override
    public boolean fits(Shard shard) {
        return !shard.primary().equals(roleContext.localNode());
    }

    @Override
    public void review() {
        installer.review();
        greeting.wakeAfter(FIRST_GREETING);
    }

    @Override
    public CoreReport report() {
        Checkpoint checkpoint = installer.latest().peek();
        CoreReport.Size size = checkpoint == null
                ? CoreReport.Size.EMPTY
                : checkpoint.size(log.journal().log().bytes(), SettlingPolicy.needsSettling(checkpoint.segments()));
        Phase phase = log.holdsData() ? Phase.REPLICATING : Phase.STARTING;
        return new CoreReport(roleContext.core(), phase, Epochs.term(log.joinedEpoch()), size, null, null);
    }

    @Override
    public DirectoryReader acquireReader() {
        lease.require();
        return installer.latest().acquire().reader();
    }

    @Override
    public void handOver() throws IOException {
        installer.commit();
    }

    @Override
    public void close() throws IOException {
        roleContext.end();
        greeting.stop();
        IOUtils.close(installer, log);
    }
}
