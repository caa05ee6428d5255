package io.cleave.node.rest.server;

import io.cleave.model.text.Glob;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.filter.TokenFilter;

/** Keeps, or drops, what {@code filter_path} names. In a path, {@code *} matches within a name and {@code **} any names. */
final class PathFilter extends TokenFilter {
    /** What is left of each path that has matched so far. */
    private final Set<List<String>> paths;

    private final boolean excluding;

    PathFilter(Set<List<String>> paths, boolean excluding) {
        this.paths = paths;
        this.excluding = excluding;
    }

    @Override
    public @Nullable TokenFilter includeProperty(String name) {
        Set<List<String>> rest = new HashSet<>();
        for (List<String> path : paths) {
            int head = 0;
            while (head < path.size() - 1 && path.get(head).equals("**")) {
                head++;
            }
            if (head > 0) {
                rest.add(path);
            }
            if (Glob.matches(path.get(head), name)) {
                if (head == path.size() - 1) {
                    return excluding ? null : INCLUDE_ALL;
                }
                rest.add(path.subList(head + 1, path.size()));
            }
        }
        if (rest.isEmpty()) {
            return excluding ? INCLUDE_ALL : null;
        }
        return new PathFilter(rest, excluding);
    }

    @Override
    protected boolean _includeScalar() {
        return excluding;
    }
}
