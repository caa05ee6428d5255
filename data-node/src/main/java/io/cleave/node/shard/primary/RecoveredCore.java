package io.cleave.node.shard.primary;

import io.cleave.engine.schema.mapping.Indexing;
import io.cleave.node.shard.replication.ToReplica;
import io.cleave.node.shard.role.NodeServices;
import io.cleave.node.shard.role.RoleContext;
import io.cleave.node.storage.folder.CommitMark;
import io.cleave.node.storage.folder.CoreFolder;
import io.cleave.node.storage.folder.Journal;
import io.cleave.node.storage.folder.LatestCheckpoint;
import io.cleave.node.storage.folder.Manifest;
import io.cleave.node.storage.index.IndexingBudget;
import io.cleave.node.storage.index.MergeSetup;
import io.cleave.node.storage.index.SettlingPolicy;
import io.cleave.node.storage.index.ShardIndex;
import io.cleave.node.storage.ledger.Ledger;
import io.cleave.node.storage.log.Log;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.IOSupplier;
import org.apache.lucene.util.IOUtils;

/** A core's files, open for writing, with Lucene and the ledger brought up to the end of the log. */
record RecoveredCore(
        Directory directory,
        ShardIndex index,
        SettlingPolicy mergePolicy,
        MergeShipper merges,
        ReplicationSource replicationSource,
        Ledger ledger)
        implements Closeable {

    /** A core with less to replay does not queue behind the others. */
    private static final long SHORT_REPLAY_BYTES = 256 << 10;

    static RecoveredCore from(RoleContext roleContext, CoreFolder folder, long term) throws IOException {
        NodeServices node = roleContext.node();
        Indexing indexing = roleContext.indexing();
        Directory directory = roleContext.openDirectory(folder.index());
        Journal journal = null;
        ShardIndex opened = null;
        try {
            SegmentInfos commit = SegmentInfos.readLatestCommit(directory);
            // This also withdraws the uncommitted files of the role before, whose names Lucene may now use again.
            node.localFiles()
                    .offer(
                            folder.index(),
                            Manifest.of(commit, directory, List.of()).files());
            CommitMark mark = CommitMark.from(commit.getUserData());
            journal = new Journal(Log.open(folder.log()), mark);
            SettlingPolicy policy = new SettlingPolicy(
                    commit.getUserData(), node.disk(), node.budget().segments(), indexing::mostMerged);
            MergeShipper merges = new MergeShipper(roleContext);
            ShardIndex index = new ShardIndex(
                    directory, indexing, node.budget(), new MergeSetup(policy, node.mergeThreads(), merges));
            opened = index;
            Ledger ledger = replay(journal, index, node.budget());
            var from = new ToReplica.From(roleContext.core(), folder.startEpoch(term));
            ReplicationSource replicationSource =
                    new ReplicationSource(from, journal, new LatestCheckpoint(), folder.index(), node.pins());
            return new RecoveredCore(directory, index, policy, merges, replicationSource, ledger);
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeWhileHandlingException(opened, journal, directory);
            throw failure;
        }
    }

    private static Ledger replay(Journal journal, ShardIndex index, IndexingBudget budget) throws IOException {
        IOSupplier<Ledger> replay = () -> journal.replay(journal.log().last(), entry -> {
            Writer.replay(entry, index);
            if (budget.isOverdrawn()) {
                index.reopen().decRef();
            }
        });
        return journal.log().bytesAfter(journal.committedPosition()) < SHORT_REPLAY_BYTES
                ? replay.get()
                : budget.onReplayingTurn(replay);
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(replicationSource.journal(), replicationSource.latest(), index, directory);
    }
}
