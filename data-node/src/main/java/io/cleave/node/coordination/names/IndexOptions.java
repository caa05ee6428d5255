package io.cleave.node.coordination.names;

import io.cleave.engine.support.json.Errors;
import java.util.List;
import java.util.Set;

/**
 * How an index expression is read.
 *
 * @param ignoreUnavailable whether a name that does not exist, or whose documents are closed, is passed over
 * @param allowNoIndices whether a pattern, or the whole expression, may match nothing
 * @param expandClosed whether patterns reach what is closed, which fails a request for documents unless it ignores the unavailable
 */
public record IndexOptions(
        boolean ignoreUnavailable,
        boolean allowNoIndices,
        boolean expandOpen,
        boolean expandHidden,
        boolean expandClosed) {
    public static final IndexOptions DEFAULT = new IndexOptions(false, true, true, false);
    public static final IndexOptions LENIENT = new IndexOptions(true, true, true, true, true);
    /** Patterns reach the closed collections too. */
    public static final IndexOptions OPEN_AND_CLOSED = new IndexOptions(false, true, true, false, true);
    /** Patterns reach the closed and the hidden collections too. */
    public static final IndexOptions EVERYTHING = new IndexOptions(false, true, true, true, true);

    public IndexOptions(boolean ignoreUnavailable, boolean allowNoIndices, boolean expandOpen, boolean expandHidden) {
        this(ignoreUnavailable, allowNoIndices, expandOpen, expandHidden, false);
    }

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
                ignoreUnavailable,
                allowNoIndices,
                all || states.contains("open"),
                all || states.contains("hidden"),
                all || states.contains("closed"));
    }
}
