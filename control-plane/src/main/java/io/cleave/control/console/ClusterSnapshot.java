package io.cleave.control.console;

import static java.util.Objects.requireNonNullElse;

import io.cleave.control.leader.ActiveLeader;
import io.cleave.control.leader.Leader;
import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Progress;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.control.placement.DrainedNodes;
import io.cleave.control.placement.Move;
import io.cleave.control.placement.Usage;
import io.cleave.control.state.ClusterState;
import io.cleave.model.control.CoreReport;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.text.Glob;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.ui.CollectionRow;
import io.cleave.ui.CoreRow;
import io.cleave.ui.NodeRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster at one moment, in the console's terms. */
record ClusterSnapshot(ClusterState state, Membership membership) {
    /** Red before yellow before busy, and then by name. */
    private static final Comparator<Ranked> WORST_FIRST = Comparator.comparing(
                    (Ranked ranked) -> ranked.health.status())
            .thenComparing(Ranked::busy)
            .reversed();

    /** What it takes to order a collection, which is far less than it takes to show it. */
    record Ranked(DocumentCollection collection, Health health, boolean busy) {}

    static ClusterSnapshot of(Leader leader) {
        ActiveLeader activeLeader = leader.activeLeader();
        return new ClusterSnapshot(activeLeader.published().state(), activeLeader.membership());
    }

    Topology topology() {
        return state.topology();
    }

    /** A filter without a star matches anywhere in a name. */
    static boolean matches(String filter, String name) {
        return filter.contains("*") ? Glob.matches(filter.strip(), name) : name.contains(filter.strip());
    }

    DocumentCollection collection(String name) {
        DocumentCollection collection = topology().named(name);
        if (collection == null) {
            throw new CleaveException(ErrorCode.INDEX_NOT_FOUND, "there is no collection [%s]".formatted(name));
        }
        return collection;
    }

    List<Ranked> collections(String filter) {
        return topology().published().stream()
                .filter(collection -> matches(filter, collection.name()))
                .map(this::rank)
                .sorted(WORST_FIRST)
                .toList();
    }

    Ranked rank(DocumentCollection collection) {
        return new Ranked(
                collection,
                Health.of(topology(), collection),
                state.operations().busyCollectionIds().contains(collection.id()));
    }

    CollectionRow row(Ranked ranked) {
        DocumentCollection collection = ranked.collection;
        List<CoreReport.Size> sizes = collection.owners().stream()
                .flatMap(shard -> Stream.ofNullable(membership.size(shard.primary(), collection.coreOf(shard))))
                .toList();
        return new CollectionRow(
                collection.name(),
                ranked.health,
                ranked.busy,
                collection.owners().size(),
                collection.definition().replicas(),
                sizes.stream().mapToLong(CoreReport.Size::documents).sum(),
                sizes.stream().mapToLong(CoreReport.Size::liveBytes).sum(),
                hasNested(collection.definition().mapping()));
    }

    private static boolean hasNested(Map<?, ?> mapping) {
        return "nested".equals(mapping.get("type"))
                || (mapping.get("properties") instanceof Map<?, ?> fields
                        && fields.values().stream()
                                .anyMatch(field -> field instanceof Map<?, ?> inner && hasNested(inner)));
    }

    /** Those whose name or zone matches: the ones in trouble first, and then by name. */
    List<NodeRow> nodes(String filter) {
        ClusterSettings settings = ClusterSettings.of(topology());
        return topology().nodes().values().stream()
                .filter(node -> matches(filter, node.name()) || filter.strip().equals("zone:" + node.zone()))
                .map(node -> {
                    Usage.Disk disk = requireNonNullElse(membership.disk(node.name()), new Usage.Disk(0, 0));
                    return new NodeRow(
                            node.name(),
                            node.host() + ":" + node.httpPort(),
                            node.zone(),
                            node.live(),
                            DrainedNodes.contains(topology(), node.name()),
                            state.operations().unfinished() > 0,
                            node.holdsData(),
                            settings.bytesToShed(disk) > 0,
                            state.load().cores(node.name()),
                            state.load().primaries(node.name()),
                            disk.freeBytes(),
                            disk.totalBytes());
                })
                .sorted(Comparator.comparing(NodeRow::live).thenComparing(node -> !node.shortOfDisk()))
                .toList();
    }

    /** The owners' cores in hash order, and then those being built or retired. */
    List<CoreRow> cores(DocumentCollection collection) {
        List<Move> moves = state.operations().queue(collection.id()).stream()
                .flatMap(task ->
                        task.progress() instanceof Progress.Moving moving ? moving.active().stream() : Stream.empty())
                .toList();
        List<Shard> shards = collection.shards().toList();
        List<CoreRow> cores = new ArrayList<>();
        int number = 0;
        for (Shard shard : shards) {
            int shown = shard.state().ownsRange() ? number++ : -1;
            for (String node : shard.copies()) {
                CoreReport report = membership.report(node, collection.coreOf(shard));
                cores.add(new CoreRow(
                        shown,
                        shard.range(),
                        node,
                        node.equals(shard.primary()),
                        condition(shard, node, report, moves),
                        report == null ? CoreReport.Size.EMPTY : report.size(),
                        report == null ? null : report.failure()));
            }
        }
        return cores;
    }

    private CoreRow.Condition condition(Shard shard, String node, @Nullable CoreReport report, List<Move> moves) {
        if (!topology().isLive(node)) {
            return CoreRow.Condition.DOWN;
        }
        if (report != null && report.phase() == CoreReport.Phase.FAILED) {
            return CoreRow.Condition.FAILED;
        }
        if (!shard.state().ownsRange()) {
            return shard.state() == Shard.State.BUILDING ? CoreRow.Condition.BUILDING : CoreRow.Condition.RETIRED;
        }
        for (Move move : moves) {
            if (move.shard() == shard.id() && (node.equals(move.to()) || node.equals(move.from()))) {
                return node.equals(move.to()) ? CoreRow.Condition.ARRIVING : CoreRow.Condition.LEAVING;
            }
        }
        if (report == null
                || report.phase() == CoreReport.Phase.STARTING
                || !shard.inSync().contains(node)) {
            return CoreRow.Condition.RECOVERING;
        }
        return report.size().settling() ? CoreRow.Condition.SETTLING : CoreRow.Condition.ACTIVE;
    }
}
