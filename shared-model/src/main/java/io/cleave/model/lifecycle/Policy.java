package io.cleave.model.lifecycle;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.ByteSize;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A lifecycle policy, as its steps in order. */
public record Policy(List<Step> steps) {
    /** Followed by the name of a {@link StoredPolicy}. */
    public static final String ENTRY_PREFIX = "lifecycle-policy/";

    /** While this entry exists, no collection takes another step. */
    public static final String STOPPED_ENTRY = "lifecycle-stopped";

    private static final String ALLOCATION = "index.routing.allocation.";

    /** The phases, in order. A collection is new until it enters the first that its policy has. */
    public enum Phase {
        NEW,
        HOT(
                Action.Kind.SET_PRIORITY,
                Action.Kind.ROLLOVER,
                Action.Kind.READONLY,
                Action.Kind.SHRINK,
                Action.Kind.FORCEMERGE),
        WARM(
                Action.Kind.SET_PRIORITY,
                Action.Kind.READONLY,
                Action.Kind.SHRINK,
                Action.Kind.ALLOCATE,
                Action.Kind.FORCEMERGE),
        COLD(
                Action.Kind.SET_PRIORITY,
                Action.Kind.READONLY,
                Action.Kind.SHRINK,
                Action.Kind.ALLOCATE,
                Action.Kind.FORCEMERGE),
        DELETE(Action.Kind.DELETE);

        @SuppressWarnings("ImmutableEnumChecker") // List.of makes a list that cannot change.
        private final List<Action.Kind> allowed;

        Phase(Action.Kind... allowed) {
            this.allowed = List.of(allowed);
        }

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Where a step stands among all that any policy could have, which a change to the policy leaves as it is. */
    public record Position(Phase phase, Action.Kind kind) implements Comparable<Position> {
        @Override
        public int compareTo(Position other) {
            return phase == other.phase ? kind.compareTo(other.kind) : phase.compareTo(other.phase);
        }
    }

    /** One action of a phase that begins at {@code minAge}. */
    public record Step(Position position, Duration minAge, Action action) {}

    /** The stored policy of this name, if there is one. */
    public static @Nullable Policy named(Topology topology, String name) {
        StoredPolicy stored = StoredPolicy.ENTRIES.named(topology, name);
        return stored == null ? null : stored.policy();
    }

    /** Reads Elasticsearch's form, and refuses by name what is not supported. */
    public static Policy parse(@Nullable Object json) {
        Members policy = new Members("policy", json);
        if (!policy.has("phases")) {
            throw policy.refusal("requires [phases]");
        }
        Members phases = policy.object("phases");
        var _ = policy.object("_meta");
        policy.done();
        List<Step> steps = new ArrayList<>();
        for (Phase phase : EnumSet.range(Phase.HOT, Phase.DELETE)) {
            if (phases.has(phase.label())) {
                readPhase(phase, phases.object(phase.label()), steps);
            }
        }
        phases.done();
        return new Policy(List.copyOf(steps));
    }

    private static void readPhase(Phase phase, Members given, List<Step> steps) {
        Duration minAge = given.time("min_age");
        if (minAge.isPositive() && steps.stream().anyMatch(step -> step.minAge.compareTo(minAge) > 0)) {
            throw given.refusal("has a [min_age] below that of an earlier phase");
        }
        Members actions = given.object("actions");
        given.done();
        if (phase == Phase.HOT
                && !actions.has("rollover")
                && Stream.of("readonly", "shrink", "forcemerge").anyMatch(actions::has)) {
            throw given.refusal("needs [rollover] before [readonly], [shrink] or [forcemerge]");
        }
        for (Action.Kind kind : phase.allowed) {
            if (actions.has(kind.label())) {
                Members options = actions.object(kind.label());
                steps.add(new Step(new Position(phase, kind), minAge, readAction(kind, options)));
                options.done();
            }
        }
        if (actions.has("migrate")) {
            // Nodes have attributes and no tiers, so [allocate] says where cores go.
            Members migrate = actions.object("migrate");
            if (!migrate.text("enabled", "true").equals("false")) {
                throw migrate.refusal("is not supported: use [allocate] with an attribute of the nodes");
            }
            migrate.done();
        }
        if (!actions.keys().isEmpty()) {
            throw given.refusal("does not support the actions " + actions.keys());
        }
        steps.add(new Step(new Position(phase, Action.Kind.COMPLETE), minAge, new Action.Complete()));
    }

    private static Action readAction(Action.Kind kind, Members options) {
        return switch (kind) {
            case SET_PRIORITY ->
                new Action.Configure(
                        options.has("priority")
                                ? Map.of(
                                        "index.priority",
                                        Long.toString(options.number("priority", 0, Integer.MAX_VALUE)))
                                : Map.of(),
                        null,
                        false);
            case ROLLOVER -> {
                if (options.keys().isEmpty()) {
                    throw options.refusal("needs at least one max_* condition");
                }
                yield new Action.Rollover(RolloverConditions.read(options).sparingTheEmpty());
            }
            case READONLY -> new Action.Configure(Map.of("index.blocks.write", "true"), null, false);
            case SHRINK -> readShrink(options);
            case ALLOCATE -> readAllocate(options);
            case FORCEMERGE -> new Action.ForceMerge((int) options.number("max_num_segments", 1, Integer.MAX_VALUE));
            case DELETE -> {
                var _ = options.text("delete_searchable_snapshot", "");
                yield new Action.Delete();
            }
            case COMPLETE -> new Action.Complete();
        };
    }

    private static Action readShrink(Members options) {
        options.fixed("allow_write_after_shrink", true);
        String size = "max_primary_shard_size";
        if (options.has(size) == options.has("number_of_shards")) {
            throw options.refusal("needs either [number_of_shards] or [%s]".formatted(size));
        }
        return options.has(size)
                ? new Action.Shrink(1, ByteSize.parse(options.text(size, ""), size))
                : new Action.Shrink((int) options.number("number_of_shards", 1, DocumentCollection.MAX_SHARDS), null);
    }

    private static Action readAllocate(Members options) {
        Map<String, String> settings = new TreeMap<>();
        for (String filter : List.of("require", "include", "exclude")) {
            Members attributes = options.object(filter);
            attributes
                    .keys()
                    .forEach(name -> settings.put(ALLOCATION + filter + "." + name, attributes.text(name, "")));
        }
        String perNode = "total_shards_per_node";
        if (options.has(perNode)) {
            settings.put(ALLOCATION + perNode, Long.toString(options.number(perNode, -1, Integer.MAX_VALUE)));
        }
        Integer replicas =
                options.has("number_of_replicas") ? (Integer) (int) options.number("number_of_replicas", 0, 255) : null;
        if (settings.isEmpty() && replicas == null) {
            throw options.refusal(
                    "needs [require], [include], [exclude], [number_of_replicas] or [%s]".formatted(perNode));
        }
        return new Action.Configure(settings, replicas, true);
    }

    /** The first step that a collection in this state has not finished. */
    public @Nullable Step next(LifecycleState state) {
        return steps.stream()
                .filter(step -> step.position.compareTo(state.position()) >= (state.finished() ? 1 : 0))
                .findFirst()
                .orElse(null);
    }
}
