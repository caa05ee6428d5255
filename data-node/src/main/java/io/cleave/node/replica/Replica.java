package io.cleave.node.replica;

import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.topology.Shard;
import io.cleave.node.concurrent.Job;
import io.cleave.node.index.SettlingPolicy;
import io.cleave.node.log.Log;
import io.cleave.node.log.LogShape;
import io.cleave.node.replication.ToPrimary;
import io.cleave.node.replication.ToReplica;
import io.cleave.node.role.Role;
import io.cleave.node.role.Tenure;
import io.cleave.node.store.Checkpoint;
import io.cleave.node.store.CommitMark;
import io.cleave.node.store.CoreFolder;
import io.cleave.node.store.Epochs;
import io.cleave.node.store.Journal;
import io.cleave.node.store.Manifest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.IOUtils;

/** The replica role. It does as its primary says, whichever that is, so it lasts across terms. */
public final class Replica implements Role {
    private static final Duration FIRST_GREETING = Duration.ofMillis(200);
    private static final Duration GREETING_INTERVAL = Duration.ofSeconds(2);

    private final Tenure tenure;
    private final ReplicaLog log;
    private final Installer installer;
    private final SearchLease lease;
    private final Job greeting;

    /** Opens what the folder holds, which may be nothing. Searches wait for the first checkpoint from a primary. */
    public Replica(Tenure tenure, CoreFolder folder) throws IOException {
        this.tenure = tenure;
        this.log = new ReplicaLog(tenure, folder.holdsData() ? openJournal(tenure, folder) : null);
        this.installer = new Installer(tenure, folder, log);
        this.lease = new SearchLease(tenure, installer);
        this.greeting = new Job(tenure.core() + " greeting", this::greet, (job, _) -> job.wakeAfter(GREETING_INTERVAL));
        greeting.wakeAfter(FIRST_GREETING);
    }

    private static Journal openJournal(Tenure tenure, CoreFolder folder) throws IOException {
        try (Directory directory = FSDirectory.open(folder.index())) {
            SegmentInfos commit = SegmentInfos.readLatestCommit(directory);
            tenure.node()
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
            tenure.call(tenure.shard().primary(), ToPrimary.GREET, tenure.core(), GREETING_INTERVAL);
        }
    }

    public Optional<LogShape> join(ToReplica.From from) {
        return log.join(from.epoch());
    }

    public boolean confirm(ToReplica.From from) {
        log.confirm(from.epoch());
        return tenure.node().disk().hasRoom();
    }

    public boolean append(ToReplica.Append append) {
        return tenure.guard(() -> {
            boolean hasRoom = tenure.node().disk().hasRoom();
            log.append(append);
            return hasRoom;
        });
    }

    public boolean install(ToReplica.Install install, String primary) {
        return tenure.perform(() -> installer.install(install, primary));
    }

    public boolean prefetch(ToReplica.Prefetch prefetch, String primary) {
        return tenure.perform(() -> installer.prefetch(prefetch, primary));
    }

    @Override
    public boolean fits(Shard shard) {
        return !shard.primary().equals(tenure.localNode());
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
        return new CoreReport(tenure.core(), phase, Epochs.term(log.joinedEpoch()), size, null, null);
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
        tenure.end();
        greeting.stop();
        IOUtils.close(installer, log);
    }
}
