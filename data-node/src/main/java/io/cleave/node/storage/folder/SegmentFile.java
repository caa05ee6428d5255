package io.cleave.node.storage.folder;

import io.cleave.engine.support.wire.Codec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.lucene.codecs.CodecUtil;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.index.IndexFileNames;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.store.NIOFSDirectory;

/** One file of a checkpoint. Its name says nothing of its bytes: two primaries can use one name for different ones. */
public record SegmentFile(String name, Content content) {
    public static final Codec<SegmentFile> CODEC = new Codec<>(
            (out, file) -> out.writeString(file.name)
                    .writeString(file.content.segmentId)
                    .writeNumber(file.content.length)
                    .writeNumber(file.content.checksum),
            in -> {
                String name = in.readString();
                return new SegmentFile(
                        name,
                        new Content(
                                in.readString(),
                                IndexFileNames.stripSegmentName(name),
                                in.readNumber(),
                                in.readNumber()));
            });

    /** Identifies bytes across cores, where {@code addIndexes} has given their segment other names. */
    public record Content(String segmentId, String suffix, long length, long checksum) {
        /** Each core deletes its own documents from a segment, so only a weak checksum tells their live docs apart. */
        public boolean isShareable() {
            return !suffix.endsWith(".liv");
        }

        /** Reads the whole file. */
        public boolean matches(Path file) throws IOException {
            try (Directory folder = new NIOFSDirectory(file.resolveSibling(""));
                    IndexInput input = folder.openInput(file.getFileName().toString(), IOContext.DEFAULT)) {
                return matches(input);
            }
        }

        public boolean matches(IndexInput input) throws IOException {
            try {
                return input.length() == length && CodecUtil.checksumEntireFile(input) == checksum;
            } catch (CorruptIndexException _) {
                return false;
            }
        }
    }

    /** A segment's files. Those that are not among the known ones, of the same directory, have their footers read. */
    public static List<SegmentFile> of(SegmentCommitInfo segment, Directory directory, Map<String, SegmentFile> known)
            throws IOException {
        List<SegmentFile> files = new ArrayList<>();
        for (String name : segment.files()) {
            SegmentFile file = known.get(name);
            files.add(file != null ? file : read(directory, name, HexFormat.of().formatHex(segment.info.getId())));
        }
        return files;
    }

    private static SegmentFile read(Directory directory, String name, String segmentId) throws IOException {
        try (IndexInput input = directory.openInput(name, IOContext.READONCE)) {
            return new SegmentFile(
                    name,
                    new Content(
                            segmentId,
                            IndexFileNames.stripSegmentName(name),
                            input.length(),
                            CodecUtil.retrieveChecksum(input)));
        }
    }
}
