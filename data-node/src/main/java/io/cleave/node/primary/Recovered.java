package io.cleave.node.primary;

import io.cleave.node.index.IndexingBudget;
import io.cleave.node.index.Merging;
import io.cleave.node.index.SettlingPolicy;
import io.cleave.node.index.ShardIndex;
import io.cleave.node.ledger.Ledger;
import io.cleave.node.log.Log;
import io.cleave.node.mapping.Indexing;
import io.cleave.node.replication.ToReplica;
import io.cleave.node.role.NodeServices;
import io.cleave.node.role.Tenure;
import io.cleave.node.store.CommitMark;
import io.cleave.node.store.CoreFolder;
import io.cleave.node.store.Journal;
import io.cleave.node.store.LatestCheckpoint;
import io.cleave.node.store.Manifest;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.IOSupplier;
import org.apache.lucene.util.IOUtils;

/** A core's files, open for writing, with Lucene and the ledger brought up to the end of the log. */
record Recovered(
        Directory directory,
        ShardIndex index,
        SettlingPolicy mergePolicy,
        MergeShipper merges,
        Shipment shipment,
        Ledger ledger)
        implements Closeable {

    /** A core with less to replay does not queue behind the others. */
    private static final long SHORT_REPLAY_BYTES = 256 << 10;

    static Recovered from(Tenure tenure, CoreFolder folder, long term) throws IOException {
        NodeServices node = tenure.node();
        Indexing indexing = node.indexing().of(tenure.core().collectionId());
        Directory directory = tenure.openDirectory(folder.index());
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
                    commit.getUserData(), node.disk(), node.budget().segments());
            MergeShipper merges = new MergeShipper(tenure);
            ShardIndex index = new ShardIndex(directory, indexing, node.budget(), new Merging(policy, merges));
            opened = index;
            Ledger ledger = replay(journal, index, node.budget());
            var from = new ToReplica.From(tenure.core(), folder.startEpoch(term));
            Shipment shipment = new Shipment(from, journal, new LatestCheckpoint(), folder.index(), node.pins());
            return new Recovered(directory, index, policy, merges, shipment, ledger);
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
        IOUtils.close(shipment.journal(), shipment.latest(), index, directory);
    }
}
