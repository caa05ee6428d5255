package io.cleave.node.shard.replica;

import io.cleave.node.storage.folder.Checkpoint;
import io.cleave.node.storage.folder.CommitMark;
import io.cleave.node.storage.folder.Manifest;
import io.cleave.node.storage.folder.SegmentFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.StandardDirectoryReader;
import org.apache.lucene.store.Directory;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The files that one epoch has shipped, in a folder of their own, where a name therefore means one content.
 *
 * <p>A file is deleted once neither the open checkpoint nor the last commit needs it. Older readers are unharmed, since
 * they have mapped their files. One thread at a time opens and commits.
 */
final class ShippedIndex implements Closeable {
    private final long epoch;
    private final Path path;
    private final Directory directory;
    private final Set<String> present = new HashSet<>();
    private Set<String> searched = Set.of();
    private Set<String> committed = Set.of();
    /** Prefetched files that no checkpoint has listed yet, since the last commit and before it. */
    private Set<String> awaited = new HashSet<>();

    private Set<String> longAwaited = new HashSet<>();
    private long commitGeneration;

    ShippedIndex(long epoch, Path path, Directory directory) {
        this.epoch = epoch;
        this.path = path;
        this.directory = directory;
    }

    long epoch() {
        return epoch;
    }

    Path path() {
        return path;
    }

    /** Those of a checkpoint's files that must be fetched. The rest are kept from now on. */
    synchronized List<SegmentFile> lacking(List<SegmentFile> files) {
        files.forEach(file -> awaited.add(file.name()));
        return files.stream().filter(file -> !present.contains(file.name())).toList();
    }

    synchronized void arrived(SegmentFile file) {
        present.add(file.name());
        awaited.add(file.name());
    }

    /** Opens a checkpoint whose files have arrived, sharing segments with the reader before it. */
    DirectoryReader open(Manifest manifest, @Nullable DirectoryReader previous) throws IOException {
        SegmentInfos segments = manifest.open(directory);
        List<LeafReader> reusable = previous == null
                ? List.of()
                : previous.leaves().stream().map(LeafReaderContext::reader).toList();
        DirectoryReader reader = StandardDirectoryReader.open(directory, segments, reusable, null, null);
        synchronized (this) {
            searched = Set.copyOf(segments.files(false));
            awaited.removeAll(searched);
            longAwaited.removeAll(searched);
            deleteUnneeded();
        }
        return reader;
    }

    /** Makes the open checkpoint durable. */
    void commit(DirectoryReader reader, CommitMark mark) throws IOException {
        SegmentInfos segments = Checkpoint.segmentsOf(reader).clone();
        Set<String> unsynced = new HashSet<>(segments.files(false));
        synchronized (this) {
            unsynced.removeAll(committed);
        }
        directory.sync(unsynced);
        segments.setUserData(mark.addTo(segments.getUserData()), false);
        segments.setNextWriteGeneration(Math.max(commitGeneration, segments.getGeneration()));
        segments.commit(directory);
        commitGeneration = segments.getGeneration();
        synchronized (this) {
            committed = Set.copyOf(segments.files(true));
            present.addAll(committed);
            // A prefetched segment that two commits have passed by was merged again before any checkpoint had it.
            longAwaited = awaited;
            awaited = new HashSet<>();
            deleteUnneeded();
        }
    }

    /** The size of the files that only the last commit keeps. */
    synchronized long replacedBytes() throws IOException {
        long bytes = 0;
        for (String name : committed) {
            bytes += searched.contains(name) ? 0 : directory.fileLength(name);
        }
        return bytes;
    }

    synchronized boolean awaitsCheckpoint() {
        return !longAwaited.isEmpty();
    }

    private void deleteUnneeded() throws IOException {
        Set<String> unneeded = new HashSet<>(present);
        List.of(searched, committed, awaited, longAwaited).forEach(unneeded::removeAll);
        present.removeAll(unneeded);
        IOUtils.deleteFilesIfExist(unneeded.stream().map(path::resolve).toList());
    }

    @Override
    public void close() throws IOException {
        directory.close();
    }
}
