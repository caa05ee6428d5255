package io.cleave.control.membership;

import static java.util.Objects.requireNonNull;

import io.cleave.control.placement.MeasuredLoad;
import io.cleave.control.placement.Usage;
import io.cleave.control.reconcile.Reports;
import io.cleave.control.reconcile.ShardUpkeep;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Receipt;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Stage;
import io.cleave.model.control.CoreReport;
import io.cleave.model.control.Vitals;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The reports that one leader has heard since it took the lease. Any thread may call it. */
public final class Membership implements Usage {
    /** How long a node that this leader has never heard stays live, so that restarting everything fails nothing over. */
    static final Duration GRACE = Duration.ofSeconds(20);

    static final Duration SILENCE_LIMIT = Duration.ofSeconds(5);
    private static final Duration FIRST_CONTACT = Duration.ofSeconds(3);
    /** After this long a node is dead if its port is closed, which tells a killed process from a slow one. */
    static final Duration SUSPICION = ControlProtocol.HEARTBEAT.multipliedBy(2);

    /** The topology entry that holds, by node, the boot during which it was removed. Restarted, it joins anew. */
    public static final String REMOVED_BOOTS = "removed-nodes";

    /** Long enough to be steady, and short enough to have forgotten the layout before the last operation. */
    private static final Duration PLANNED_LOAD = Duration.ofSeconds(20);

    private final RunningClock clock;
    private final LoadHistory loads;
    private final Runnable onNews;
    private final Map<String, NodeReports> presences = new ConcurrentHashMap<>();
    private final CutOffNodes cutOff = new CutOffNodes();
    private Set<String> reportedCollectionIds = new HashSet<>();

    /** {@code onNews} is called whenever there may be something to decide. */
    public Membership(RunningClock clock, Runnable onNews) {
        this.clock = clock;
        this.loads = new LoadHistory(clock);
        this.onNews = onNews;
    }

    public Receipt accept(Report report, Topology topology) {
        boolean complete = note(report, topology).complete();
        Reports reports = reports(topology);
        boolean mayStop = report.stage() == Stage.LEAVING
                && topology.collections().values().stream()
                        .noneMatch(collection ->
                                ShardUpkeep.awaitsHandOver(report.node().name(), collection, reports));
        return new Receipt(!complete, mayStop);
    }

    private synchronized NodeReports note(Report report, Topology topology) {
        String name = report.node().name();
        if (isRemoved(name, report.bootId(), topology)) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "%s was removed from the cluster; restart it to join again".formatted(name));
        }
        NodeReports old = presences.get(name);
        Node listed = topology.nodes().get(name);
        Node holder = old != null ? old.node() : listed;
        if (holder != null
                && !holder.folderId().equals(report.node().folderId())
                && (topology.isLive(name) || (old != null && isHeard(old)))) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "the name [%s] belongs to a live node at %s:%d with another folder; give this node another name, or stop that one"
                            .formatted(name, holder.host(), holder.httpPort()));
        }
        if (old != null && isLate(report, old)) {
            return old;
        }
        NodeReports nodeReports = NodeReports.after(old, report, clock.elapsed());
        presences.put(name, nodeReports);
        if (old != null
                && (report.complete()
                        || old.stage() != report.stage()
                        || !old.bootId().equals(report.bootId()))) {
            old.cores().keySet().forEach(core -> reportedCollectionIds.add(core.collectionId()));
        }
        report.cores().forEach(core -> reportedCollectionIds.add(core.core().collectionId()));
        report.removedCores().forEach(core -> reportedCollectionIds.add(core.collectionId()));
        if (!reportedCollectionIds.isEmpty()
                || report.stage() == Stage.GONE
                || !report.node().withLive(true).equals(listed)) {
            onNews.run();
        }
        return nodeReports;
    }

    private static boolean isRemoved(String node, String bootId, Topology topology) {
        return bootId.equals(
                topology.entries().getOrDefault(REMOVED_BOOTS, Map.of()).get(node));
    }

    private boolean isLate(Report report, NodeReports known) {
        return report.bootId().equals(known.bootId())
                ? report.sequence() <= known.sequence()
                : known.formerBootIds().contains(report.bootId()) && isHeard(known);
    }

    /** The collections whose reports have changed since the last call. */
    public synchronized Set<String> takeReportedCollectionIds() {
        Set<String> taken = reportedCollectionIds;
        reportedCollectionIds = new HashSet<>();
        return taken;
    }

    /** The nodes that the topology has wrong or lacks, as they should be. */
    public List<Node> corrections(Topology topology) {
        reviewLinks();
        List<Node> corrections = new ArrayList<>();
        for (NodeReports nodeReports : presences.values()) {
            Node node = nodeReports
                    .node()
                    .withLive(isHeard(nodeReports)
                            && cutOff.cutOffFor(nodeReports.node().name(), clock.elapsed())
                                    .isZero());
            Node listed = topology.nodes().get(node.name());
            // A node that is neither listed nor heard was removed.
            if (listed == null
                    ? node.live() && !isRemoved(node.name(), nodeReports.bootId(), topology)
                    : !node.equals(listed)) {
                corrections.add(node);
            }
        }
        if (clock.elapsed().compareTo(GRACE) > 0) {
            topology.nodes().values().stream()
                    .filter(node -> node.live() && !presences.containsKey(node.name()))
                    .forEach(node -> corrections.add(node.withLive(false)));
        }
        return corrections;
    }

    private synchronized void reviewLinks() {
        Map<String, Map<String, Boolean>> probes = presences.values().stream()
                .filter(nodeReports ->
                        isHeard(nodeReports) && silenceOf(nodeReports).compareTo(SUSPICION.multipliedBy(2)) < 0)
                .collect(Collectors.toMap(
                        nodeReports -> nodeReports.node().name(),
                        nodeReports -> nodeReports.vitals().peers()));
        // What their primaries asked for meanwhile may now be granted.
        for (String cleared : cutOff.review(probes, clock.elapsed())) {
            requireNonNull(presences.get(cleared))
                    .cores()
                    .keySet()
                    .forEach(core -> reportedCollectionIds.add(core.collectionId()));
        }
    }

    public @Nullable Vitals vitals(String node) {
        NodeReports nodeReports = presences.get(node);
        return nodeReports == null ? null : nodeReports.vitals();
    }

    /** Whether the node has told this leader of all its cores, and still reports. */
    public boolean hasJoined(String node) {
        NodeReports nodeReports = presences.get(node);
        return nodeReports != null && nodeReports.complete() && isHeard(nodeReports);
    }

    /** Whether every live node has reported to this leader, or has had the time to if it runs. */
    public boolean hasHeardWhoRuns(Topology topology) {
        return clock.elapsed().compareTo(FIRST_CONTACT) > 0
                || topology.nodes().values().stream()
                        .allMatch(node -> !node.live() || presences.containsKey(node.name()));
    }

    public Optional<String> bootOf(String node) {
        return Optional.ofNullable(presences.get(node)).map(NodeReports::bootId);
    }

    /** The reports, with liveness as this topology has it. */
    public Reports reports(Topology topology) {
        return new Reports() {
            @Override
            public @Nullable CoreReport of(String node, CoreId core) {
                return report(node, core);
            }

            @Override
            public boolean isLive(String node) {
                return topology.isLive(node);
            }

            @Override
            public boolean isLeaving(String node) {
                NodeReports nodeReports = presences.get(node);
                return nodeReports != null && nodeReports.stage() != Stage.RUNNING;
            }

            @Override
            public Duration silence(String node) {
                NodeReports nodeReports = presences.get(node);
                return nodeReports == null
                        ? clock.elapsed()
                        : Collections.max(List.of(silenceOf(nodeReports), cutOff.cutOffFor(node, clock.elapsed())));
            }

            @Override
            public boolean mayBeCutOff(String node) {
                return cutOff.isSuspect(node);
            }
        };
    }

    public @Nullable CoreReport report(String node, CoreId core) {
        NodeReports nodeReports = presences.get(node);
        return nodeReports == null ? null : nodeReports.cores().get(core);
    }

    @Override
    public CoreReport.@Nullable Size size(String node, CoreId core) {
        CoreReport report = report(node, core);
        return report == null ? null : report.size();
    }

    @Override
    public List<Integer> hashQuantiles(String node, CoreId core) {
        CoreReport report = report(node, core);
        return report == null ? List.of() : report.hashQuantiles();
    }

    @Override
    public @Nullable Disk disk(String node) {
        NodeReports nodeReports = presences.get(node);
        return nodeReports == null ? null : nodeReports.disk();
    }

    public LoadHistory loads() {
        return loads;
    }

    /** Of the whole minute if the load has just ended. */
    @Override
    public MeasuredLoad load() {
        MeasuredLoad recent = loads.ofLast(PLANNED_LOAD);
        MeasuredLoad minute = loads.ofLast(LoadHistory.KEPT);
        return recent.totalMicros() * 20 < minute.totalMicros() ? minute : recent;
    }

    /** The nodes that have missed heartbeats, but are not yet given up. Calling it keeps the clock running. */
    List<NodeReports> suspects() {
        Duration cutoff = clock.elapsed().minus(SUSPICION);
        return presences.values().stream()
                .filter(nodeReports -> nodeReports.heardAt().compareTo(cutoff) < 0 && isHeard(nodeReports))
                .toList();
    }

    /** Has no effect if the node has been heard since it was suspected. */
    synchronized void portRefused(NodeReports suspect) {
        if (presences.replace(suspect.node().name(), suspect, suspect.withPortRefused())) {
            onNews.run();
        }
    }

    private boolean isHeard(NodeReports nodeReports) {
        return !nodeReports.portRefused()
                && nodeReports.stage() != Stage.GONE
                && silenceOf(nodeReports).compareTo(SILENCE_LIMIT) < 0;
    }

    private Duration silenceOf(NodeReports nodeReports) {
        return clock.elapsed().minus(nodeReports.heardAt());
    }
}
