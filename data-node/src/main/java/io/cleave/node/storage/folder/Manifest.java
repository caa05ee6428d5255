package io.cleave.node.storage.folder;

import io.cleave.engine.support.wire.Codec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.store.BufferedChecksumIndexInput;
import org.apache.lucene.store.ByteBuffersDataInput;
import org.apache.lucene.store.ByteBuffersDataOutput;
import org.apache.lucene.store.ByteBuffersIndexInput;
import org.apache.lucene.store.ByteBuffersIndexOutput;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IndexOutput;
import org.apache.lucene.util.BytesRef;

/**
 * All that another core needs to open a checkpoint's segments, once it has the files.
 *
 * @param segments Lucene's {@code segments_N} file, of this generation
 */
public record Manifest(long generation, BytesRef segments, List<SegmentFile> files) {
    public static final Codec<Manifest> CODEC = new Codec<>(
            (out, manifest) -> out.writeNumber(manifest.generation)
                    .writeBytes(manifest.segments)
                    .writeList(manifest.files, SegmentFile.CODEC::write),
            in -> new Manifest(in.readNumber(), in.readBytes(), in.readList(SegmentFile.CODEC::read)));

    /** Describes the segments. What is known of files from an earlier manifest of the directory is not read again. */
    public static Manifest of(SegmentInfos infos, Directory directory, List<SegmentFile> known) throws IOException {
        Map<String, SegmentFile> byName =
                known.stream().collect(Collectors.toMap(SegmentFile::name, Function.identity()));
        List<SegmentFile> files = new ArrayList<>();
        for (SegmentCommitInfo segment : infos) {
            files.addAll(SegmentFile.of(segment, directory, byName));
        }
        SegmentInfos unmarked = infos.clone();
        unmarked.setUserData(CommitMark.removeFrom(infos.getUserData()), false);
        ByteBuffersDataOutput buffer = new ByteBuffersDataOutput();
        try (IndexOutput output = new ByteBuffersIndexOutput(buffer, "manifest", "manifest")) {
            unmarked.write(output);
        }
        return new Manifest(infos.getGeneration(), new BytesRef(buffer.toArrayCopy()), List.copyOf(files));
    }

    /** The segments, in a directory that holds the files. */
    public SegmentInfos open(Directory directory) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(segments.bytes, segments.offset, segments.length)
                .slice();
        var input = new ByteBuffersIndexInput(new ByteBuffersDataInput(List.of(bytes)), "manifest");
        return SegmentInfos.readCommit(directory, new BufferedChecksumIndexInput(input), generation);
    }

    public long bytes() {
        return files.stream().mapToLong(file -> file.content().length()).sum();
    }
}
