package io.cleave.engine.search.segment;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.index.DirectoryReader;

/** Keeps each view, with its ordinals, until one of its readers closes. */
public final class Views {
    /** Routed searches can ask for any subset of a node's cores. */
    private static final int MAX_KEPT = 4096;

    private final Map<List<DirectoryReader>, View> views = new ConcurrentHashMap<>();
    private final Set<DirectoryReader> watched = ConcurrentHashMap.newKeySet();

    /** Frees the quick forms of a core's values. Searches make them again once that pays. */
    public static void forgetDecodedValues(DirectoryReader core) {
        core.leaves().forEach(leaf -> DecodedValues.forget(leaf.reader()));
    }

    /** The caller holds a reference to each reader, and gives them up with {@link View#release}. */
    public View of(List<DirectoryReader> readers) throws IOException {
        View view = views.get(readers);
        if (view != null) {
            return view;
        }
        view = new View(readers);
        if (views.size() >= MAX_KEPT || readers.stream().anyMatch(reader -> reader.getReaderCacheHelper() == null)) {
            return view;
        }
        for (DirectoryReader reader : readers) {
            if (watched.add(reader)) {
                reader.getReaderCacheHelper().addClosedListener(_ -> {
                    views.keySet().removeIf(cores -> cores.contains(reader));
                    watched.remove(reader);
                });
            }
        }
        return requireNonNullElse(views.putIfAbsent(view.cores(), view), view);
    }
}
