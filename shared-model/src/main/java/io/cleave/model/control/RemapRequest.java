package io.cleave.model.control;

import io.cleave.model.definition.Remap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Asks for a remap of some collections, as one operation. It gives a {@link Reply}, and asking again only tells how far the
 * operation has come.
 *
 * @param id that of the operation
 */
public record RemapRequest(String id, String requester, Mode mode, List<Part> parts) {
    public static final String PATH = "/internal/remap";

    public enum Mode {
        /** Only plans. */
        DRY_RUN,
        SUBMIT,
        /** Also waits a moment for the operation to end. */
        WAIT
    }

    /** {@code shards} is null to keep their number. */
    public record Part(
            String collectionId, Remap remap, @Nullable Integer shards) {
        /** Names what changes, without the values, which not everybody who sees the history may. */
        public String summary() {
            return Stream.of(
                            Stream.ofNullable(remap.mapping()).map(_ -> "mappings"),
                            Stream.ofNullable(shards).map(count -> "number_of_shards=" + count),
                            Stream.ofNullable(remap.replicas()).map(count -> "number_of_replicas=" + count),
                            Stream.ofNullable(remap.pipeline()).map(pipeline -> "pipeline=" + pipeline.id()),
                            remap.settings().values().keySet().stream())
                    .flatMap(names -> names)
                    .collect(Collectors.joining(", "));
        }
    }

    /**
     * The plan or the operation, as the Rebalance API shows it.
     *
     * @param failure why the operation has ended without completing
     */
    public record Reply(
            Map<String, Object> shown,
            boolean ended,
            ControlProtocol.@Nullable Failure failure,
            long topologyVersion) {}
}
