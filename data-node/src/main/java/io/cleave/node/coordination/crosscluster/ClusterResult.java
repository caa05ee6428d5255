package io.cleave.node.coordination.crosscluster;

import io.cleave.model.error.CleaveException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What became of one cluster's share.
 *
 * @param answer null if the cluster was skipped, and then there is a failure
 */
public record ClusterResult<A>(
        ClusterScope share, @Nullable A answer, @Nullable CleaveException failure, long tookMillis) {
    public static <A> List<A> answers(List<ClusterResult<A>> outcomes) {
        return outcomes.stream()
                .flatMap(outcome -> Stream.ofNullable(outcome.answer))
                .toList();
    }
}
