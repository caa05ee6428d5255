package io.cleave.engine.search.aggregation.tree;

import io.cleave.engine.support.memory.MemoryAccount;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the aggregations of a search, or of one bucket, have come to. */
public final class ReducedAggregations {
    /** One of them. Its {@code type} is what {@code typed_keys} calls it. */
    record Entry(String name, String type, @Nullable Object meta, Reduced reduced) {}

    private static final int ENTRY_BYTES = 64;

    private final List<Entry> entries;

    ReducedAggregations(int expected) {
        entries = new ArrayList<>(expected);
    }

    void add(Entry entry) {
        MemoryAccount.current().charge(ENTRY_BYTES);
        entries.add(entry);
    }

    @Nullable
    public Reduced named(String name) {
        for (Entry entry : entries) {
            if (entry.name.equals(name)) {
                return entry.reduced;
            }
        }
        return null;
    }

    /** NaN if this bucket lacks the aggregation, as the first one lacks a derivative. */
    @Nullable
    Object property(List<String> path) {
        Reduced first = named(path.getFirst());
        return first == null ? (Object) Double.NaN : first.property(path.subList(1, path.size()));
    }

    public void render(Rendering out) {
        for (Entry entry : entries) {
            out.json.writeObjectPropertyStart(out.typedKeys ? entry.type + "#" + entry.name : entry.name);
            if (entry.meta != null) {
                out.json.writePOJOProperty("meta", entry.meta);
            }
            entry.reduced.render(out);
            out.json.writeEndObject();
        }
    }
}
