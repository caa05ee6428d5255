package io.cleave.node.shard.repository;

import io.cleave.model.definition.Definition;
import io.cleave.model.hash.HashRange;
import io.cleave.node.storage.folder.Manifest;
import io.cleave.node.storage.folder.SegmentFile;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.lucene.index.IndexFileNames;
import org.apache.lucene.util.BytesRef;

/**
 * What a snapshot holds.
 *
 * @param collections by name
 * @param entries the topology entries that are its global state
 */
public record Contents(Map<String, SavedCollection> collections, Map<String, Map<String, Object>> entries) {
    /** The shards tile the hash space. */
    public record SavedCollection(Definition definition, List<SavedShard> shards) {}

    /**
     * One checkpoint.
     *
     * @param segments Lucene's {@code segments_N} file, of this generation, in Base64
     */
    public record SavedShard(
            HashRange range, long highestSeqNo, long generation, String segments, List<SavedFile> files) {
        public static SavedShard of(HashRange range, long highestSeqNo, Manifest manifest, List<SavedFile> files) {
            String segments = Base64.getEncoder().encodeToString(BytesRef.deepCopyOf(manifest.segments()).bytes);
            return new SavedShard(range, highestSeqNo, manifest.generation(), segments, files);
        }

        public Manifest manifest() {
            return new Manifest(
                    generation,
                    new BytesRef(Base64.getDecoder().decode(segments)),
                    files.stream().map(SavedFile::file).toList());
        }
    }

    /** A segment file, and the name that its blobs start with. */
    public record SavedFile(String name, String segmentId, long length, long checksum, String key) {
        public SavedFile {
            // A restore makes a file of this name, and anyone may have written the repository.
            if (!name.matches("_[\\w.-]+")) {
                throw new IllegalArgumentException("[%s] is not the name of a segment's file".formatted(name));
            }
        }

        SegmentFile file() {
            return new SegmentFile(
                    name, new SegmentFile.Content(segmentId, IndexFileNames.stripSegmentName(name), length, checksum));
        }
    }

    Stream<SavedFile> files() {
        return collections.values().stream()
                .flatMap(collection -> collection.shards.stream())
                .flatMap(shard -> shard.files.stream());
    }
}
