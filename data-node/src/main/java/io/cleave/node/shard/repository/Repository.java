package io.cleave.node.shard.repository;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.io.IOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.lucene.util.IORunnable;
import org.apache.lucene.util.IOSupplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** One repository's snapshots. A failure of its store is a {@link CleaveException} that names it. */
public final class Repository {
    static final String SUMMARIES = "snapshots";
    private static final String CONTENTS = "contents";
    private static final String PROBES = "probes";
    private static final int FORMAT = 1;

    /** Every JSON blob has this form. */
    record Versioned(int format, JsonNode value) {}

    private final String name;
    private final Map<String, Object> definition;
    private final Blobs blobs;
    private final boolean readOnly;

    Repository(String name, Map<String, Object> definition, Blobs blobs, boolean readOnly) {
        this.name = name;
        this.definition = definition;
        this.blobs = blobs;
        this.readOnly = readOnly;
    }

    public String name() {
        return name;
    }

    public Map<String, Object> definition() {
        return definition;
    }

    public boolean isReadOnly() {
        return readOnly;
    }

    public SavedFiles files() {
        return new SavedFiles(this);
    }

    /** Those that have ended, and those that are being taken, oldest first. */
    public List<Snapshot> snapshots() {
        Map<String, Snapshot> byName = new HashMap<>();
        // Locks first: a snapshot that ends meanwhile is then seen twice, and not missed.
        RepositoryLock.snapshotsIn(this).forEach(snapshot -> byName.put(snapshot.name(), snapshot));
        list(SUMMARIES).stream()
                .filter(blob -> blob.name().endsWith(".json"))
                .flatMap(blob -> summaryIn(blob).stream())
                .forEach(snapshot -> byName.put(snapshot.name(), snapshot));
        return byName.values().stream()
                .sorted(Comparator.comparingLong(Snapshot::startMillis))
                .toList();
    }

    /** A damaged summary shows as a failed snapshot, so that it hides no other and can be deleted. */
    private Optional<Snapshot> summaryIn(Blobs.Listed blob) {
        try {
            return parse(blob.name(), Snapshot.class);
        } catch (JacksonException damage) {
            String snapshot = URLDecoder.decode(
                    blob.name().substring(SUMMARIES.length() + 1, blob.name().lastIndexOf('.')), UTF_8);
            long written = blob.modified().toEpochMilli();
            return Optional.of(new Snapshot(
                    snapshot,
                    "",
                    List.of(),
                    List.of(),
                    0,
                    false,
                    Map.of(),
                    written,
                    written,
                    "its summary is damaged: " + damage.getOriginalMessage()));
        }
    }

    /** Fails on a damaged summary, since the files that it needs are then unknown. */
    private List<Snapshot> ended() {
        return list(SUMMARIES).stream()
                .filter(blob -> blob.name().endsWith(".json"))
                .flatMap(blob -> read(blob.name(), Snapshot.class).stream())
                .toList();
    }

    public Optional<Snapshot> snapshot(String snapshot) {
        return read(summaryOf(snapshot), Snapshot.class);
    }

    public Contents contents(String snapshotId) {
        return read(contentsOf(snapshotId), Contents.class)
                .orElseThrow(() -> failure("the contents of snapshot %s are gone".formatted(snapshotId)));
    }

    /** Locks the repository against deletions, for a snapshot whose name is free. */
    public RepositoryLock beginSnapshot(Snapshot snapshot) {
        RepositoryLock lock = RepositoryLock.take(this, snapshot);
        try {
            if (snapshot(snapshot.name()).isPresent()) {
                throw new CleaveException(
                        ErrorCode.INVALID_SNAPSHOT_NAME,
                        "[%s:%s] a snapshot with the same name already exists".formatted(name, snapshot.name()));
            }
            return lock;
        } catch (RuntimeException refusal) {
            lock.close();
            throw refusal;
        }
    }

    /** Makes the snapshot exist. Its files must be saved, under the same lock. */
    public void commit(RepositoryLock lock, Snapshot snapshot, Contents contents) {
        write(contentsOf(snapshot.id()), contents);
        lock.requireHeld();
        write(summaryOf(snapshot.name()), snapshot);
    }

    /** Keeps a failed snapshot in the list, unless its name has a summary already. It has no contents. */
    public void recordFailure(Snapshot failed) {
        if (get(summaryOf(failed.name())).isEmpty()) {
            write(summaryOf(failed.name()), failed);
        }
    }

    /** Records as failed a snapshot that was cut short, and removes its lock. Empty if it had none. */
    public Optional<Snapshot> endCutShort(String snapshotId) {
        return RepositoryLock.releaseFor(this, snapshotId);
    }

    /** Deletes these snapshots, and then every blob that no other needs, whatever left it there. Returns their number. */
    public int delete(List<Snapshot> doomed) {
        try (RepositoryLock lock = RepositoryLock.take(this, null)) {
            doomed.forEach(snapshot -> remove(summaryOf(snapshot.name())));
            Set<String> needed = new HashSet<>();
            for (Snapshot kept : ended()) {
                if (kept.failure() == null) {
                    needed.add(contentsOf(kept.id()));
                    contents(kept.id()).files().flatMap(SavedFiles::blobsOf).forEach(needed::add);
                }
            }
            List<String> unneeded = Stream.of(CONTENTS, SavedFiles.FOLDER)
                    .flatMap(folder -> list(folder).stream())
                    .map(Blobs.Listed::name)
                    .filter(blob -> !needed.contains(blob) && isOurs(blob))
                    .toList();
            for (String blob : unneeded) {
                lock.requireHeld();
                remove(blob);
            }
            list(FolderBlobs.DRAFTS).stream()
                    .filter(draft -> isOurs(draft.name()) && lock.isLongAfter(draft))
                    .forEach(draft -> remove(draft.name()));
            return unneeded.size();
        }
    }

    /** The folder or the bucket may hold other things, in folders of the same names. */
    private static boolean isOurs(String blob) {
        return blob.matches("\\w+/([0-9a-f-]{36}(\\.json)?|[0-9a-f]{32}/[^/]+\\.\\d+)");
    }

    /** Runs a check while a new blob exists, and passes it that blob's name. */
    public void withProbe(Consumer<String> check) {
        String probe = PROBES + "/" + UUID.randomUUID();
        write(probe, true);
        try {
            check.accept(probe);
        } finally {
            remove(probe);
        }
    }

    public boolean holdsProbe(String probe) {
        return read(probe, Boolean.class).isPresent();
    }

    private static String summaryOf(String snapshot) {
        return SUMMARIES + "/" + URLEncoder.encode(snapshot, UTF_8) + ".json";
    }

    private static String contentsOf(String snapshotId) {
        return CONTENTS + "/" + snapshotId + ".json";
    }

    <T> Optional<T> read(String blob, Class<T> type) {
        try {
            return parse(blob, type);
        } catch (JacksonException damage) {
            throw failure("%s is damaged: %s".formatted(blob, damage.getOriginalMessage()));
        }
    }

    <T> Optional<T> readUnlessDamaged(String blob, Class<T> type) {
        try {
            return parse(blob, type);
        } catch (JacksonException _) {
            return Optional.empty();
        }
    }

    private <T> Optional<T> parse(String blob, Class<T> type) {
        return get(blob).map(bytes -> {
            Versioned stored = JsonMapper.shared().readValue(bytes, Versioned.class);
            if (stored.format != FORMAT) {
                throw failure("%s has format %d, and this release reads %d".formatted(blob, stored.format, FORMAT));
            }
            return JsonMapper.shared().treeToValue(stored.value, type);
        });
    }

    void write(String blob, Object value) {
        put(
                blob,
                JsonMapper.shared()
                        .writeValueAsBytes(
                                new Versioned(FORMAT, JsonMapper.shared().valueToTree(value))));
    }

    Optional<byte[]> get(String blob) {
        return use(() -> blobs.get(blob));
    }

    boolean vouchesFor(Blobs.Listed blob, byte[] content) {
        return blobs.vouchesFor(blob, content);
    }

    List<Blobs.Listed> list(String folder) {
        return use(() -> blobs.list(folder));
    }

    void put(String blob, byte[] content) {
        change(() -> blobs.put(blob, content));
    }

    void remove(String blob) {
        change(() -> blobs.delete(blob));
    }

    private void change(IORunnable change) {
        if (readOnly) {
            throw Errors.illegalArgument("the repository [%s] is read-only".formatted(name));
        }
        var _ = use(() -> {
            change.run();
            return true;
        });
    }

    private <T> T use(IOSupplier<T> call) {
        try {
            return call.get();
        } catch (IOException failure) {
            throw failure(failure.toString());
        }
    }

    CleaveException failure(String reason) {
        return new CleaveException(ErrorCode.REPOSITORY, "[%s] %s".formatted(name, reason));
    }
}
