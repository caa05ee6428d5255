package io.cleave.node.build;

import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.HashRange;
import io.cleave.model.topology.Shard;
import io.cleave.node.format.CleaveCodec;
import io.cleave.node.format.MetaFields;
import io.cleave.node.index.SettlingPolicy;
import io.cleave.node.ledger.Entry;
import io.cleave.node.ledger.Ledger;
import io.cleave.node.log.Log;
import io.cleave.node.replication.ToPrimary;
import io.cleave.node.role.Tenure;
import io.cleave.node.shipping.FileFetcher;
import io.cleave.node.shipping.Pins;
import io.cleave.node.store.CommitMark;
import io.cleave.node.store.CoreFolder;
import io.cleave.node.store.Manifest;
import io.cleave.node.store.SegmentFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.misc.store.HardlinkCopyDirectoryWrapper;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;

/**
 * The one way to make a shard's first core: its sources' checkpoints, joined, without the documents outside its range.
 * No document is read or analysed. A new collection's shard is the case of no sources.
 *
 * <p>The commit's ledger notes where each source's log goes on, and the primary follows them from there. A build that
 * is cut short leaves only drafts, and starts again.
 */
public final class CoreBuilder {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** One source's checkpoint, as a Lucene index of its own. */
    private record Part(Shard source, Path folder, CommitMark mark) {}

    private final Tenure tenure;
    private final CoreFolder folder;
    private final Shard shard;

    private CoreBuilder(Tenure tenure, CoreFolder folder, Shard shard) {
        this.tenure = tenure;
        this.folder = folder;
        this.shard = shard;
    }

    public static void build(Tenure tenure, CoreFolder folder, Shard shard) throws IOException {
        CoreBuilder builder = new CoreBuilder(tenure, folder, shard);
        List<CoreId> sources = builder.sources();
        // An empty core costs nothing, and a new collection must not queue behind a reshard.
        var _ = sources.isEmpty()
                ? builder.build(sources)
                : tenure.node().budget().onBuildingTurn(() -> builder.build(sources));
    }

    /** A copy's shards start from another collection's, and never follow them. */
    private List<CoreId> sources() {
        String copyOf = tenure.collection().copyOf();
        if (copyOf == null) {
            return shard.sources().stream()
                    .map(source -> new CoreId(tenure.core().collectionId(), source))
                    .toList();
        }
        DocumentCollection original = tenure.node().topologies().current().collection(copyOf);
        return original.overlapping(shard.range()).stream()
                .map(original::coreOf)
                .toList();
    }

    private boolean build(List<CoreId> sources) throws IOException {
        List<Part> parts = new ArrayList<>();
        try (FileFetcher.Fetch fetch = tenure.node().fetcher().start(true, tenure::shard)) {
            for (CoreId source : sources) {
                parts.add(fetchPart(source, fetch));
            }
            Path index = folder.draft("index");
            join(parts, index);
            Path log = folder.draft("log");
            // An epoch below every real one and like no other, so that no log of an earlier build agrees with this one.
            Log.create(log, 0, -System.currentTimeMillis()).close();
            folder.adopt(index, log);
        }
        for (Part part : parts) {
            folder.discard(part.folder);
        }
        return true;
    }

    private Part fetchPart(CoreId core, FileFetcher.Fetch fetch) throws IOException {
        Shard source = tenure.node().topologies().current().shard(core);
        if (source == null) {
            throw tenure.unavailable("has lost its source " + core);
        }
        ToPrimary.Pinned pinned = tenure.call(source.primary(), ToPrimary.PIN, core, TIMEOUT);
        Path part = folder.draft("part");
        try {
            for (SegmentFile file : pinned.manifest().files()) {
                fetch.into(part, new FileFetcher.Origin(source.primary(), pinned.pin()), file);
            }
        } finally {
            var _ = tenure.node().transport().send(source.primary(), Pins.RELEASE, pinned.pin(), TIMEOUT);
        }
        try (Directory directory = FSDirectory.open(part)) {
            pinned.manifest().open(directory).commit(directory);
        }
        return new Part(source, part, pinned.mark());
    }

    private void join(List<Part> parts, Path index) throws IOException {
        IndexWriterConfig config = new IndexWriterConfig(null)
                .setCodec(new CleaveCodec())
                .setMergePolicy(NoMergePolicy.INSTANCE)
                .setCommitOnClose(false);
        HashRange range = shard.range();
        Ledger ledger = new Ledger();
        int segments = 0;
        try (Directory directory = new HardlinkCopyDirectoryWrapper(FSDirectory.open(index));
                IndexWriter writer = new IndexWriter(directory, config)) {
            for (Part part : parts) {
                try (Directory source = FSDirectory.open(part.folder)) {
                    writer.addIndexes(source);
                    segments += SegmentInfos.readLatestCommit(source).size();
                }
                ledger.inherit(part.mark.ledger(), new Entry.Cursor(part.source.id(), part.mark.position()), range);
            }
            writer.deleteDocuments(
                    NumericDocValuesField.newSlowRangeQuery(MetaFields.HASH, Long.MIN_VALUE, range.min() - 1L),
                    NumericDocValuesField.newSlowRangeQuery(MetaFields.HASH, range.max() + 1L, Long.MAX_VALUE));
            writer.setLiveCommitData(new CommitMark(0, ledger)
                    .addTo(SettlingPolicy.inheriting(segments))
                    .entrySet());
            writer.commit();
            Manifest built = Manifest.of(SegmentInfos.readLatestCommit(directory), directory, List.of());
            tenure.node().localFiles().offer(index, built.files());
        }
    }
}
