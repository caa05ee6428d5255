package io.cleave.node.coordination.crosscluster;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.text.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a search covers in one cluster.
 *
 * @param cluster the name of a remote, or empty for this cluster
 * @param position among the clusters of the search, which breaks ties between their hits
 * @param held names readers that the cluster holds, to search in place of the newest
 */
public record ClusterScope(
        String cluster,
        int position,
        String expression,
        @Nullable String held) {
    static final Codec<ClusterScope> CODEC = new Codec<>(
            (out, share) -> out.writeString(share.cluster)
                    .writeNumber(share.position)
                    .writeString(share.expression)
                    .writeOptional(share.held, WireWriter::writeString),
            in -> new ClusterScope(
                    in.readString(), in.readIntNumber(), in.readString(), in.readOptional(WireReader::readString)));

    /** Whether an expression may name a remote. The rest of this class is kept off the path of those that do not. */
    public static boolean crossesClusters(@Nullable String expression) {
        return expression != null
                && expression.indexOf(':') >= 0
                && Stream.of(expression.split(",", -1)).anyMatch(part -> colonOf(part) >= 0);
    }

    /** A colon within date math belongs to a time zone. */
    private static int colonOf(String part) {
        int colon = part.indexOf(':');
        return part.lastIndexOf('<', colon) >= 0 ? -1 : colon;
    }

    /** Sorts the parts of an expression by cluster: this one first, and then the remotes by name. */
    static List<ClusterScope> split(String expression, Set<String> remotes) {
        Map<String, List<String>> parts = new TreeMap<>();
        for (String part : expression.split(",", -1)) {
            int colon = colonOf(part);
            String names = part.substring(colon + 1);
            if (colon < 0) {
                parts.computeIfAbsent("", _ -> new ArrayList<>()).add(part);
            } else if (names.isEmpty() || (part.startsWith("-") && !names.equals("*"))) {
                throw Errors.illegalArgument(
                        "[%s] must be REMOTE:NAMES, or -REMOTE:* to leave a cluster out".formatted(part));
            } else if (part.startsWith("-")) {
                matching(part.substring(1, colon), remotes).forEach(parts::remove);
            } else {
                matching(part.substring(0, colon), remotes)
                        .forEach(remote -> parts.computeIfAbsent(remote, _ -> new ArrayList<>())
                                .add(names));
            }
        }
        List<ClusterScope> shares = new ArrayList<>();
        parts.forEach((cluster, names) ->
                shares.add(new ClusterScope(cluster, shares.size(), String.join(",", names), null)));
        return shares;
    }

    private static List<String> matching(String pattern, Set<String> remotes) {
        if (!Glob.isPattern(pattern) && !remotes.contains(pattern)) {
            throw new CleaveException(
                    ErrorCode.NO_SUCH_REMOTE_CLUSTER, "no such remote cluster: [%s]".formatted(pattern));
        }
        return remotes.stream().filter(remote -> Glob.matches(pattern, remote)).toList();
    }

    public boolean isLocal() {
        return cluster.isEmpty();
    }

    ClusterScope heldAs(String id) {
        return new ClusterScope(cluster, position, expression, id);
    }
}
