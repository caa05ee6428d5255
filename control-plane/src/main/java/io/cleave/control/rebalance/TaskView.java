package io.cleave.control.rebalance;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.operation.Task;
import io.cleave.control.placement.Move;
import io.cleave.control.reconcile.ReshardStep;
import io.cleave.model.control.CoreReport;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.ByteSize;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * An operation's work on one collection, as the API shows it.
 *
 * @param asked in a few words; null where the operation's kind says it all
 * @param settling of the collection as it is now; shown once a reshard has completed
 * @param previous the body of the remap that undoes this one, while its collection remembers that
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record TaskView(
        String collection,
        @Nullable String asked,
        String state,
        @Nullable String step,
        @Nullable Moves moves,
        int percent,
        long bytesToSend,
        @Nullable Work work,
        @Nullable Settling settling,
        @Nullable Map<String, Object> previous,
        @Nullable String error) {

    record Moves(int total, int waiting, List<PlanView.MoveView> active) {}

    /** A core that has not reported counts as unsettled. */
    record Settling(int cores, int settledCores, int percent) {
        static Settling of(DocumentCollection collection, Membership membership) {
            int cores = 0;
            int settled = 0;
            for (Shard shard : collection.owners()) {
                for (String node : shard.copies()) {
                    CoreReport report = membership.report(node, collection.coreOf(shard));
                    cores++;
                    settled += report != null
                                    && report.phase() != CoreReport.Phase.STARTING
                                    && !report.size().settling()
                            ? 1
                            : 0;
                }
            }
            return new Settling(cores, settled, 100 * settled / cores);
        }
    }

    static TaskView of(Task task, Topology topology, Membership membership, boolean withContent) {
        DocumentCollection collection = topology.collections().get(task.collectionId());
        Progress progress = task.progress();
        boolean settles = progress instanceof Progress.Completed
                && switch (task.goal()) {
                    case Goal.Shards _, Goal.ShardsByLoad _, Goal.ShardsWithin _, Goal.Isolate _, Goal.Merge _ -> true;
                    default -> false;
                };
        Work work = Work.of(task, topology, membership);
        return new TaskView(
                task.collection(),
                asked(task.goal()),
                progress.state().label(),
                step(progress),
                progress instanceof Progress.Moving moving
                        ? new Moves(
                                moving.total(),
                                moving.waiting().size(),
                                PlanView.MoveView.of(topology.collection(task.collectionId()), moving.active()))
                        : null,
                percent(task, work == null ? 0 : work.share(), topology, membership),
                task.bytesToSend(),
                work,
                settles && collection != null ? Settling.of(collection, membership) : null,
                withContent
                                && collection != null
                                && progress instanceof Progress.Completed
                                && task.goal() instanceof Goal.Redefine goal
                        ? goal.undoing(collection)
                        : null,
                progress instanceof Progress.Failed failed ? reason(failed, withContent) : null);
    }

    private static String reason(Progress.Failed failed, boolean withContent) {
        return withContent || failed.code() != ErrorCode.DOCUMENT_PARSING
                ? failed.reason()
                : "some documents do not fit the remap; an administrator can see which";
    }

    private static @Nullable String asked(Goal goal) {
        return switch (goal) {
            case Goal.Shards(int count, var sizeCap, var _) ->
                sizeCap == null ? shards(count) : "to shards of at most " + ByteSize.format(sizeCap);
            case Goal.Merge merge -> shards(merge.count());
            case Goal.Copy copy ->
                "into %s, %s".formatted(copy.copy().name(), shards(copy.copy().shards()));
            case Goal.Moves moves
            when !moves.moves().isEmpty() ->
                moves.moves().stream()
                        .map(Move::from)
                        .distinct()
                        .sorted()
                        .collect(Collectors.joining(", ", "from ", ""));
            case Goal.Replicas(int count) -> "to %d replica%s".formatted(count, count == 1 ? "" : "s");
            case Goal.Evacuate(String source, var destination, var _) ->
                "from " + source + (destination == null ? "" : " to " + destination);
            default -> null;
        };
    }

    private static String shards(int count) {
        return "to %d shard%s".formatted(count, count == 1 ? "" : "s");
    }

    private static @Nullable String step(Progress progress) {
        return switch (progress) {
            case Progress.Resharding(ReshardStep step) -> step.name().toLowerCase(Locale.ROOT);
            case Progress.Moving _ -> "move";
            case Progress.Staging _ -> "copy";
            case Progress.Delegated _ -> "delegated";
            case Progress.Queued _, Progress.Completed _, Progress.Failed _, Progress.Cancelled _ -> null;
        };
    }

    private static int percent(Task task, double built, Topology topology, Membership membership) {
        return switch (task.progress()) {
            case Progress.Queued _, Progress.Delegated _, Progress.Failed _, Progress.Cancelled _ -> 0;
            case Progress.Completed _ -> 100;
            case Progress.Staging _ ->
                95
                        * Settling.of(
                                        topology.collection(
                                                ((Goal.Copy) task.goal()).copy().id()),
                                        membership)
                                .percent()
                        / 100;
            case Progress.Moving(var waiting, var active, int total) ->
                100 * (total - waiting.size() - active.size()) / total;
            case Progress.Resharding(ReshardStep step) ->
                switch (step) {
                    case BUILD -> (int) (89 * built);
                    case CUT_OVER -> 90;
                    case REPLICATE, DONE -> 95;
                };
        };
    }
}
