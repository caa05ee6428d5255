package io.cleave.control.reconcile;

import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.time.Duration;

/**
 * Takes a reshard from step to step. It starts with {@link DocumentCollection#withTargets} and the step BUILD.
 *
 * <p>Each decision rests on the stored topology and the nodes' latest reports alone, so a control plane that restarts
 * simply asks again.
 */
public final class Reshard {
    private Reshard() {}

    /**
     * When a reshard that has not cut over is given up.
     *
     * @param nodeAbsence how long it waits for a node that it needs
     * @param pinnedLogBytes how large a source's log may grow while it is kept for the targets
     */
    public record Limits(Duration nodeAbsence, long pinnedLogBytes) {}

    /** What to store: the collection, and the operation's step or failure. */
    public sealed interface Advance {
        DocumentCollection collection();

        record At(ReshardStep step, DocumentCollection collection) implements Advance {}

        record Failed(ErrorCode code, String reason, DocumentCollection collection) implements Advance {}
    }

    /** Goes as far as the reports allow, which may be nowhere. */
    public static Advance advance(ReshardStep step, DocumentCollection collection, Reports reports, Limits limits) {
        return switch (step) {
            case BUILD -> {
                try {
                    collection
                            .shards()
                            .forEach(shard -> requireNoObstacle(collection.coreOf(shard), shard, reports, limits));
                } catch (CleaveException obstacle) {
                    yield new Advance.Failed(obstacle.code(), obstacle.reason(), collection.withoutTargets());
                }
                yield mayCutOver(collection, reports)
                        ? new Advance.At(ReshardStep.CUT_OVER, collection.cutOver())
                        : new Advance.At(step, collection);
            }
            case CUT_OVER ->
                ownersServe(collection, reports)
                        ? advance(ReshardStep.REPLICATE, collection.withoutRetired(), reports, limits)
                        : new Advance.At(step, collection);
            case REPLICATE -> {
                boolean whole = collection.owners().stream()
                        .allMatch(owner -> ShardUpkeep.isReplicated(collection.coreOf(owner), owner, reports));
                yield new Advance.At(whole ? ReshardStep.DONE : step, collection);
            }
            case DONE -> new Advance.At(step, collection);
        };
    }

    /** Writes wait from the cut-over to the seals, so it starts only when every core that they wait for is well. */
    private static boolean mayCutOver(DocumentCollection collection, Reports reports) {
        return ownersServe(collection, reports)
                && collection.others().stream()
                        .allMatch(target -> target.inSync().equals(target.copies())
                                && target.copies().stream().allMatch(reports::isLive)
                                && ShardUpkeep.primaryIs(Phase.CAUGHT_UP, collection.coreOf(target), target, reports));
    }

    private static boolean ownersServe(DocumentCollection collection, Reports reports) {
        return collection.owners().stream()
                .allMatch(owner -> ShardUpkeep.primaryIs(Phase.SERVING, collection.coreOf(owner), owner, reports));
    }

    /** Throws the reason to give up. A source's primary that is still failed here had no copy to hand over to. */
    private static void requireNoObstacle(CoreId core, Shard shard, Reports reports, Limits limits) {
        if (shard.state() == Shard.State.BUILDING) {
            CoreReport leading = reports.of(shard.primary(), core);
            if (leading != null && leading.phase() == Phase.REFUSING) {
                throw new CleaveException(ErrorCode.DOCUMENT_PARSING, String.valueOf(leading.failure()));
            }
            shard.copies()
                    .forEach(node -> reports.requirePresent(
                            node, core, limits.nodeAbsence(), "shard %d could not be built".formatted(shard.id())));
            return;
        }
        reports.requirePresent(
                shard.primary(), core, limits.nodeAbsence(), "shard %d could not be read".formatted(shard.id()));
        CoreReport report = reports.of(shard.primary(), core);
        if (report != null && report.size().logBytes() > limits.pinnedLogBytes()) {
            throw new CleaveException(
                    ErrorCode.INTERNAL,
                    "the log that shard %d keeps on %s for the new shards has %d bytes; the limit is %d"
                            .formatted(
                                    shard.id(), shard.primary(), report.size().logBytes(), limits.pinnedLogBytes()));
        }
    }
}
