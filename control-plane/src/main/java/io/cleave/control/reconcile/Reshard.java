package io.cleave.control.reconcile;

import io.cleave.model.control.CoreReport;
import io.cleave.model.control.CoreReport.Phase;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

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
    public sealed interface Outcome {
        DocumentCollection collection();

        record At(ReshardStep step, DocumentCollection collection) implements Outcome {}

        record Failed(String reason, DocumentCollection collection) implements Outcome {}
    }

    /** Goes as far as the reports allow, which may be nowhere. */
    public static Outcome advance(ReshardStep step, DocumentCollection collection, Reports reports, Limits limits) {
        return switch (step) {
            case BUILD -> {
                Optional<String> obstacle = obstacle(collection, reports, limits);
                if (obstacle.isPresent()) {
                    yield new Outcome.Failed(obstacle.get(), collection.withoutTargets());
                }
                yield mayCutOver(collection, reports)
                        ? new Outcome.At(ReshardStep.CUT_OVER, collection.cutOver())
                        : new Outcome.At(step, collection);
            }
            case CUT_OVER ->
                ownersServe(collection, reports)
                        ? advance(ReshardStep.REPLICATE, collection.withoutRetired(), reports, limits)
                        : new Outcome.At(step, collection);
            case REPLICATE -> {
                boolean whole = collection.owners().stream()
                        .allMatch(owner -> ShardUpkeep.isReplicated(collection.coreOf(owner), owner, reports));
                yield new Outcome.At(whole ? ReshardStep.DONE : step, collection);
            }
            case DONE -> new Outcome.At(step, collection);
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

    private static Optional<String> obstacle(DocumentCollection collection, Reports reports, Limits limits) {
        return collection
                .shards()
                .flatMap(shard -> (shard.state() == Shard.State.BUILDING
                                ? shard.copies().stream()
                                : Stream.of(shard.primary()))
                        .flatMap(node -> obstacle(node, collection.coreOf(shard), shard, reports, limits).stream()))
                .findFirst();
    }

    private static Optional<String> obstacle(String node, CoreId core, Shard shard, Reports reports, Limits limits) {
        if (reports.silence(node).compareTo(limits.nodeAbsence()) > 0) {
            return Optional.of("%s, which holds shard %d, has been away for more than %d s"
                    .formatted(node, shard.id(), limits.nodeAbsence().toSeconds()));
        }
        CoreReport report = reports.of(node, core);
        if (report == null) {
            return Optional.empty();
        }
        if (shard.state() == Shard.State.BUILDING) {
            return report.phase() == Phase.FAILED
                    ? Optional.of("shard %d could not be built on %s: %s".formatted(shard.id(), node, report.failure()))
                    : Optional.empty();
        }
        if (report.phase() == Phase.FAILED && shard.inSync().size() == 1) {
            return Optional.of(
                    "the only copy of shard %d has failed on %s: %s".formatted(shard.id(), node, report.failure()));
        }
        return report.size().logBytes() > limits.pinnedLogBytes()
                ? Optional.of("the log that shard %d keeps on %s for the new shards has %d bytes; the limit is %d"
                        .formatted(shard.id(), node, report.size().logBytes(), limits.pinnedLogBytes()))
                : Optional.empty();
    }
}
