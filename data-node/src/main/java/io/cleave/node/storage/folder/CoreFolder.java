package io.cleave.node.storage.folder;

import io.cleave.engine.support.concurrent.Clock;
import io.cleave.model.control.CoreReport.Proposal;
import io.cleave.node.cluster.files.DurableFiles;
import io.cleave.node.cluster.files.Volume;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.lucene.util.IOUtils;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/**
 * A core's folder. One small file names the index and the log that count, so replacing either is atomic, and anything
 * else in the folder is left over from work that did not finish.
 */
public final class CoreFolder {
    private static final int FORMAT = 1;
    private static final String STATE_FILE = "core.json";

    /**
     * The content of the state file.
     *
     * @param starts rises each time that this core starts as a primary
     * @param admitting the copies that this core, as a primary, has asked to admit
     */
    record State(int format, String index, String log, long starts, Proposal admitting) {}

    private final Path path;
    private @Nullable State state;

    private CoreFolder(Path path, @Nullable State state) {
        this.path = path;
        this.state = state;
    }

    /** Opens or creates the folder, and deletes its leftovers. Nothing else may be using it. */
    public static CoreFolder open(Path path) throws IOException {
        Path file = DurableFiles.createFolder(path).resolve(STATE_FILE);
        State state = Files.exists(file) ? JsonMapper.shared().readValue(file, State.class) : null;
        if (state != null && state.format != FORMAT) {
            throw new IOException("%s has format %d, and this release reads %d".formatted(file, state.format, FORMAT));
        }
        Set<String> kept = state == null ? Set.of() : Set.of(STATE_FILE, state.index, state.log);
        for (Path child : DurableFiles.list(path)) {
            if (!kept.contains(child.getFileName().toString())) {
                IOUtils.rm(child);
            }
        }
        return new CoreFolder(path, state);
    }

    /** Deletes a core's folder. A crash part-way leaves a folder that is empty to {@link #open}, never half a core. */
    public static void delete(Path path) throws IOException {
        if (Files.deleteIfExists(path.resolve(STATE_FILE))) {
            Volume.MACHINE.syncFolder(path);
        }
        IOUtils.rm(path);
    }

    public synchronized boolean holdsData() {
        return state != null;
    }

    private State state() {
        if (state == null) {
            throw new IllegalStateException(path + " holds no data");
        }
        return state;
    }

    public synchronized Path index() {
        return path.resolve(state().index);
    }

    public synchronized Path log() {
        return path.resolve(state().log);
    }

    /** A new, empty subfolder, which counts for nothing until it is adopted. */
    public Path draft(String kind) throws IOException {
        return DurableFiles.createFolder(path.resolve(kind + "-" + UUID.randomUUID()));
    }

    /** Deletes a draft, unless it was adopted after all. */
    public synchronized void discard(Path draft) throws IOException {
        if (state == null || !draft.equals(index())) {
            IOUtils.rm(draft);
        }
    }

    /** Makes these the core's index and log, and deletes the ones that they replace. */
    public synchronized void adopt(Path index, Path log) throws IOException {
        State old = state;
        store(new State(
                FORMAT,
                index.getFileName().toString(),
                log.getFileName().toString(),
                old == null ? 0 : old.starts,
                old == null ? new Proposal(-1, Set.of()) : old.admitting));
        if (old != null) {
            for (Path replaced : Set.of(path.resolve(old.index), path.resolve(old.log))) {
                if (!replaced.equals(index) && !replaced.equals(log)) {
                    IOUtils.rm(replaced);
                }
            }
        }
    }

    /**
     * Starts an epoch above every earlier one of this shard. A restarted primary needs one even in the same term, and
     * with no control plane to ask: it may have sent entries that its own disk then lost.
     */
    public synchronized long startEpoch(long term) throws IOException {
        State old = state();
        // The clock keeps a core that was rebuilt from nothing from repeating the epochs of the one it replaces.
        long starts = Math.max(old.starts + 1, TimeUnit.MILLISECONDS.toSeconds(Clock.MACHINE.millis()));
        store(new State(FORMAT, old.index, old.log, starts, old.admitting));
        return Epochs.of(term, starts);
    }

    public synchronized Proposal admitting() {
        return state().admitting;
    }

    public synchronized void storeAdmitting(Proposal admitting) throws IOException {
        State old = state();
        store(new State(FORMAT, old.index, old.log, old.starts, admitting));
    }

    private void store(State next) throws IOException {
        DurableFiles.write(path.resolve(STATE_FILE), JsonMapper.shared().writeValueAsBytes(next));
        state = next;
    }
}
