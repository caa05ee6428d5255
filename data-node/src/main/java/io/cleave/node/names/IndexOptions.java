package io.cleave.node.names;

import io.cleave.node.http.Errors;
import io.cleave.node.http.Request;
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

    /** Reads {@code ignore_unavailable}, {@code allow_no_indices} and {@code expand_wildcards}. */
    public static IndexOptions of(Request request) {
        return DEFAULT.overriddenBy(request);
    }

    public IndexOptions overriddenBy(Request request) {
        return new IndexOptions(
                        request.flag("ignore_unavailable", ignoreUnavailable),
                        request.flag("allow_no_indices", allowNoIndices),
                        expandOpen,
                        expandHidden)
                .expanding(request.list("expand_wildcards"));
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
                ignoreUnavailable, allowNoIndices, all || states.contains("open"), all || states.contains("hidden"));
    }
}
