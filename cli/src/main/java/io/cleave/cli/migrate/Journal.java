package io.cleave.cli.migrate;

import io.cleave.cli.terminal.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** How far the import of each collection has come, in a file that is replaced whole after each step. */
final class Journal {
    private static final int FORMAT = 1;

    private final Path file;
    private final Map<String, Entry> entries = new TreeMap<>();

    /** The documents are read in {@code slices} parts, and those in {@code copied} are done. */
    record Entry(int slices, Set<Integer> copied, boolean finished) {}

    record Stored(int format, Map<String, Entry> collections) {}

    Journal(Path file) throws IOException {
        this.file = file;
        if (Files.exists(file)) {
            try {
                Stored stored = JsonMapper.shared().readValue(Files.readAllBytes(file), Stored.class);
                if (stored.format != FORMAT) {
                    throw new CommandException(
                            "%s has format %d, and this release reads %d".formatted(file, stored.format, FORMAT));
                }
                entries.putAll(stored.collections);
            } catch (JacksonException _) {
                throw new CommandException("%s is not the state of an import; give another --state".formatted(file));
            }
        }
    }

    /** The key has the ids of the source and of the new collection, so a name that is made again starts again. */
    synchronized Optional<Entry> find(String key) {
        return Optional.ofNullable(entries.get(key));
    }

    synchronized Entry begin(String key, int slices) {
        return put(key, new Entry(slices, Set.of(), false));
    }

    synchronized void copied(String key, int slice) {
        Entry old = find(key).orElseThrow();
        Set<Integer> copied = new TreeSet<>(old.copied);
        copied.add(slice);
        put(key, new Entry(old.slices, copied, false));
    }

    synchronized void finish(String key) {
        put(key, new Entry(0, Set.of(), true));
    }

    private Entry put(String key, Entry entry) {
        entries.put(key, entry);
        Path draft = file.resolveSibling(file.getFileName() + ".new");
        try {
            Files.write(draft, JsonMapper.shared().writeValueAsBytes(new Stored(FORMAT, entries)));
            Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw new CommandException("cannot write %s: %s".formatted(file, failure));
        }
        return entry;
    }
}
