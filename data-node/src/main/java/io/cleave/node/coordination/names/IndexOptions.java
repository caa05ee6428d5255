package io.cleave.node.coordination.names;

import io.cleave.engine.support.json.Errors;
import java.util.List;
import java.util.Set;

/**
 * How an index expression is read. No collection is ever closed, so {@code closed} alone expands to nothing.
 *
 * @param ignoreUnavailable whether a name that does not exist is passed over
 * @param allowNoIndices whether a pattern, or the whole expression, may match nothing
 */
public record IndexOptions(
        boolean ignoreUnavailable, boolean allowNoIndices, boolean expandOpen, boolean expandHidden) {
    public static final IndexOptions DEFAULT = new IndexOptions(false, true, true, false);
    public static final IndexOptions LENIENT = new IndexOptions(true, true, true, true);

    /** With these values of {@code expand_wildcards}, if there are any. */
    public IndexOptions expanding(List<String> states) {
        if (states.isEmpty()) {
            return this;
        }
        for (String state : states) {
            if (!Set.of("open", "closed", "hidden", "all", "none").contains(state)) {
                throw Errors.illegalArgument("No valid expand wildcard value [%s]".formatted(state));
            }
        }
        boolean all = states.contains("all");
        return new IndexOptions(
                ignoreUnavailable, allowNoIndices, all || states.contains("open"), all || states.contains("hidden"));
    }
}
