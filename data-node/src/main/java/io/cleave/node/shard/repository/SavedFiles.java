package io.cleave.node.shard.repository;

import io.cleave.node.shard.repository.Contents.SavedFile;
import io.cleave.node.shard.shipping.FileFetcher;
import io.cleave.node.storage.folder.SegmentFile;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.lucene.index.CorruptIndexException;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.IOContext;
import org.apache.lucene.store.IndexInput;
import org.apache.lucene.util.BytesRef;

/** A repository's segment files, each in parts that are small enough to hold in memory. For one thread. */
public final class SavedFiles {
    static final String FOLDER = "files";
    /** Part of the format. */
    private static final int PART_BYTES = 8 << 20;

    /** Hears of a file's transfer, and may hold it back or end it by throwing. */
    public interface Transfer {
        /** Comes before each part, with the bytes that are about to travel to or from the repository. */
        void pause(long bytes);

        void sent(long bytes);

        /** The repository had this part with other bytes, and now has the right ones. */
        void repaired(String blob);
    }

    private final Repository repository;
    private final Map<String, Map<String, Blobs.Listed>> presentBySegment = new HashMap<>();

    SavedFiles(Repository repository) {
        this.repository = repository;
    }

    static Stream<String> blobsOf(SavedFile file) {
        return LongStream.range(0, Math.ceilDiv(file.length(), PART_BYTES)).mapToObj(part -> file.key() + "." + part);
    }

    /**
     * Saves the parts of a file that the repository lacks. A part that it has is compared first, and replaced if it is
     * damaged, which also mends the earlier snapshots that share it.
     *
     * @throws IOException if the file cannot be read, or does not match its checksum; none of it is then sent
     */
    public SavedFile save(Directory folder, SegmentFile file, Transfer transfer) throws IOException {
        SegmentFile.Content content = file.content();
        String segment = FOLDER + "/" + content.segmentId();
        String identity = content.isShareable()
                ? "%d-%x".formatted(content.length(), content.checksum())
                : UUID.randomUUID().toString();
        SavedFile saved = new SavedFile(
                file.name(),
                content.segmentId(),
                content.length(),
                content.checksum(),
                segment + "/" + identity + content.suffix());
        Map<String, Blobs.Listed> present = presentBySegment.computeIfAbsent(
                segment,
                _ -> repository.list(segment).stream().collect(Collectors.toMap(Blobs.Listed::name, blob -> blob)));
        try (IndexInput input = folder.openInput(file.name(), IOContext.DEFAULT)) {
            // First, or a damaged copy on this node would replace a sound one.
            if (!content.matches(input)) {
                throw new CorruptIndexException("it does not match its checksum", input);
            }
            input.seek(0);
            for (String part : blobsOf(saved).toList()) {
                byte[] bytes = new byte[(int) Math.min(PART_BYTES, input.length() - input.getFilePointer())];
                input.readBytes(bytes, 0, bytes.length);
                Blobs.Listed stored = present.get(part);
                if (stored == null || !holds(stored, bytes, transfer)) {
                    transfer.pause(bytes.length);
                    repository.put(part, bytes);
                    transfer.sent(bytes.length);
                    if (stored != null) {
                        transfer.repaired(part);
                    }
                }
            }
        }
        return saved;
    }

    private boolean holds(Blobs.Listed stored, byte[] bytes, Transfer transfer) {
        boolean vouched = repository.vouchesFor(stored, bytes);
        transfer.pause(vouched ? 0 : bytes.length);
        return vouched
                || repository
                        .get(stored.name())
                        .filter(found -> Arrays.equals(found, bytes))
                        .isPresent();
    }

    public FileFetcher.Origin originOf(Contents.SavedShard shard) {
        Map<String, String> keys = shard.files().stream().collect(Collectors.toMap(SavedFile::name, SavedFile::key));
        return new FileFetcher.Origin() {
            @Override
            public int chunkBytes() {
                return PART_BYTES;
            }

            @Override
            public CompletableFuture<BytesRef> read(SegmentFile file, long offset, int length) {
                String blob = keys.get(file.name()) + "." + offset / PART_BYTES;
                return CompletableFuture.supplyAsync(
                        () -> repository
                                .get(blob)
                                .filter(bytes -> bytes.length == length)
                                .map(BytesRef::new)
                                .orElseThrow(() -> repository.failure(blob + " is missing or cut short")),
                        Thread::startVirtualThread);
            }

            @Override
            public String toString() {
                return "the repository [%s]".formatted(repository.name());
            }
        };
    }
}
