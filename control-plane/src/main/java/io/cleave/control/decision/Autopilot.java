package io.cleave.control.decision;

import io.cleave.control.membership.Membership;
import io.cleave.control.operation.Goal;
import io.cleave.control.operation.Progress;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.control.placement.Evenness;
import io.cleave.control.placement.Move;
import io.cleave.control.placement.MovePlanner;
import io.cleave.control.placement.Policy;
import io.cleave.control.placement.ShardSizes;
import io.cleave.control.placement.Usage;
import io.cleave.control.state.Draft;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.ByteSize;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts operations by itself, and only on its triggers: a new node, a filling disk, a filter that bars a core where it
 * stands, a size cap, and the load of collections that ask it to follow that. An uneven layout alone is no trigger, so it never undoes an operator's move.
 */
public final class Autopilot {
    /** By node, when it joined. Stored, so that neither a restart nor a pause loses the trigger. */
    static final String NEWCOMERS = "autopilot";
    /** Nodes that are started together are filled by one plan. */
    static final Duration GATHERING = Duration.ofSeconds(2);
    /** Long enough for the reports to show what an operation did, and for a failed one not to be repeated in a loop. */
    static final Duration PAUSE = Duration.ofSeconds(30);

    private static final Logger log = LoggerFactory.getLogger(Autopilot.class);

    private final Membership membership;
    private final SizeKeeper sizes = new SizeKeeper();
    /** By node or collection id, until when its trigger is left alone. */
    private final Map<String, Instant> resting = new HashMap<>();

    /** By the kind of operation, the last that it could not start, and why. */
    private final Map<String, Obstacle> obstacles = new TreeMap<>();

    private final LoadPilot load;
    private volatile List<String> notes = List.of();

    private record Obstacle(String text, Instant until) {}

    public Autopilot(Membership membership) {
        this.membership = membership;
        this.load = new LoadPilot(membership, this::start);
    }

    /** Why it is not acting, as of its last look. Any thread may call it. */
    public List<String> notes() {
        return notes;
    }

    static void noteNewcomer(Draft draft, String node) {
        if (!draft.topology().collections().isEmpty()) {
            draft.putInEntry(NEWCOMERS, node, draft.now().toString());
        }
    }

    public void steer(Draft draft) {
        Topology topology = draft.topology();
        ClusterSettings settings = ClusterSettings.of(topology);
        boolean heardFromAll = topology.nodes().values().stream()
                .filter(Node::live)
                .map(Node::name)
                .allMatch(membership::hasJoined);
        if (!settings.autopilot() || !heardFromAll) {
            notes = List.of(
                    heardFromAll ? "it is paused, or allocation is held back" : "waiting to hear from every live node");
            return;
        }
        obstacles.values().removeIf(obstacle -> draft.now().isAfter(obstacle.until));
        resting.values().removeIf(draft.now()::isAfter);
        sizes.retain(topology.collections().keySet());
        if (settings.rebalancesOnJoin()) {
            fillNewcomers(draft);
        }
        topology.nodes().keySet().stream().filter(topology::isLive).forEach(node -> relieveDisk(draft, settings, node));
        List<DocumentCollection> followers = new ArrayList<>();
        for (DocumentCollection collection : topology.collections().values()) {
            Policy policy = Policy.of(collection.definition());
            if (policy.followsLoad()) {
                followers.add(collection);
            }
            if (!resting.containsKey(collection.id())) {
                if (!policy.filters().isEmpty()) {
                    obeyFilters(draft, collection);
                }
                policy.sizeCap().ifPresent(cap -> keepSize(draft, collection, cap));
            }
        }
        String aboutLoad = load.steer(draft, followers, settings);
        notes = Stream.concat(obstacles.values().stream().map(Obstacle::text), Stream.of(aboutLoad))
                .filter(note -> !note.isEmpty())
                .toList();
    }

    private void fillNewcomers(Draft draft) {
        Map<String, Object> joined = draft.topology().entries().getOrDefault(NEWCOMERS, Map.of());
        Set<String> live = joined.keySet().stream()
                .filter(draft.topology()::isLive)
                .collect(Collectors.toCollection(TreeSet::new));
        if (live.isEmpty()
                || joined.values().stream()
                        .anyMatch(time ->
                                Instant.parse(time.toString()).plus(GATHERING).isAfter(draft.now()))) {
            return;
        }
        List<DocumentCollection> all =
                List.copyOf(draft.topology().collections().values());
        if (all.stream().allMatch(new Planning(draft, membership)::isIdle)) {
            live.forEach(node -> draft.removeFromEntry(NEWCOMERS, node));
            Evenness evenness = new Evenness(Evenness.NO_LIMIT, 0, Evenness.NO_LIMIT, live);
            start(
                    draft,
                    "REDISTRIBUTE",
                    String.join(", ", live) + " joined",
                    planning -> planning.redistribute(all, new Goal.Spread(true, evenness, null)));
        }
    }

    private void relieveDisk(Draft draft, ClusterSettings settings, String node) {
        Usage.Disk disk = membership.disk(node);
        long excess = disk == null ? 0 : settings.bytesToShed(disk);
        if (disk == null || excess == 0 || !mayTry(draft, node)) {
            return;
        }
        List<DocumentCollection> held = draft.topology().collections().values().stream()
                .filter(collection ->
                        collection.shards().anyMatch(shard -> shard.copies().contains(node)))
                .toList();
        String reason = "the disk of %s is past its high watermark, with %s free"
                .formatted(node, ByteSize.format(disk.freeBytes()));
        // Cores that are on their way out still show as used disk, and would be counted again.
        if (held.stream().noneMatch(collection -> isMoving(draft, collection))) {
            start(draft, "MOVEREPLICA", reason, planning -> shed(planning, held, node, excess));
        }
    }

    private static boolean isMoving(Draft draft, DocumentCollection collection) {
        return draft.operations().queue(collection.id()).stream()
                .anyMatch(task -> task.progress() instanceof Progress.Moving);
    }

    private static void shed(Planning planning, List<DocumentCollection> held, String node, long excess) {
        record Core(DocumentCollection collection, Shard shard, long bytes) {}
        List<Core> heaviestFirst = held.stream()
                .filter(planning::isIdle)
                .flatMap(collection -> collection.owners().stream()
                        .filter(shard -> shard.copies().contains(node))
                        .map(shard -> new Core(
                                collection,
                                shard,
                                planning.survey().size(collection, shard).bytes())))
                .sorted(Comparator.comparingLong(Core::bytes).reversed())
                .toList();
        Map<DocumentCollection, Set<Shard>> leaving = new LinkedHashMap<>();
        long left = excess;
        for (Core core : heaviestFirst) {
            if (left > 0 && new MovePlanner(planning.survey(), core.collection()).hasRoomFor(core.shard())) {
                leaving.computeIfAbsent(core.collection(), _ -> new HashSet<>()).add(core.shard());
                left -= core.bytes();
            }
        }
        leaving.forEach((collection, shards) ->
                moveWhatFits(planning, collection, (shard, holder) -> holder.equals(node) && shards.contains(shard)));
    }

    private void obeyFilters(Draft draft, DocumentCollection collection) {
        MovePlanner planner = new MovePlanner(draft.survey(membership), collection);
        if (collection
                        .shards()
                        .flatMap(shard -> shard.copies().stream())
                        .distinct()
                        .anyMatch(planner::isFilteredOut)
                && new Planning(draft, membership).isIdle(collection)
                && mayTry(draft, collection.id())) {
            start(
                    draft,
                    "MOVEREPLICA",
                    "the allocation filters of [%s] bar nodes that hold its cores".formatted(collection.name()),
                    planning -> moveWhatFits(planning, collection, (_, node) -> planner.isFilteredOut(node)));
        }
    }

    private static void moveWhatFits(
            Planning planning, DocumentCollection collection, BiPredicate<Shard, String> leaves) {
        List<Move> moves = new MovePlanner(planning.survey(), collection).evacuateWhatFits(leaves);
        if (!moves.isEmpty()) {
            planning.add(collection, new Goal.Moves(moves, null));
        }
    }

    private void keepSize(Draft draft, DocumentCollection collection, long cap) {
        if (new Planning(draft, membership).isIdle(collection)) {
            sizes.advise(collection, new ShardSizes(draft.survey(membership), collection), cap)
                    .filter(_ -> mayTry(draft, collection.id()))
                    .ifPresent(advice -> start(
                            draft, "AUTO_SHARD", advice.reason(), planning -> planning.add(collection, advice.goal())));
        }
    }

    private boolean mayTry(Draft draft, String subject) {
        return resting.putIfAbsent(subject, draft.now().plus(PAUSE)) == null;
    }

    /** Returns the operation's id, if there is one. */
    private @Nullable String start(Draft draft, String kind, String reason, Consumer<Planning> request) {
        try {
            Planning planning = new Planning(draft, membership);
            request.accept(planning);
            if (!planning.entries().isEmpty()) {
                String id = "autopilot-" + UUID.randomUUID();
                planning.submit(id, kind, reason);
                return id;
            }
        } catch (CleaveException refusal) {
            String text = "%s, but the autopilot cannot act: %s".formatted(reason, refusal.reason());
            if (obstacles.put(kind, new Obstacle(text, draft.now().plus(PAUSE.multipliedBy(2)))) == null) {
                log.warn("{}", text);
            }
        }
        return null;
    }
}
