package io.cleave.control.placement;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Ranks the layouts that the rules allow, by aims of which each outweighs all that follow it. */
public enum AllocationStrategy {
    BALANCED(Aim.COPIES_IN_ZONE, Aim.COLLECTION_ON_NODE, Aim.CORES_ON_NODE),
    LEAST_USED(Aim.CORES_ON_NODE),
    LEAST_LOADED(Aim.COPIES_IN_ZONE, Aim.LOAD_ON_NODE, Aim.COLLECTION_ON_NODE),
    AZ_AWARE(Aim.COPIES_IN_ZONE, Aim.COLLECTION_IN_ZONE, Aim.COLLECTION_ON_NODE, Aim.CORES_ON_NODE),
    /** Ranks as BALANCED does, and adds the rule that a node holds one core of the collection at most. */
    UNUSED(Aim.COPIES_IN_ZONE, Aim.COLLECTION_ON_NODE, Aim.CORES_ON_NODE);

    /** A count to keep low and even. */
    enum Aim {
        COPIES_IN_ZONE,
        COLLECTION_IN_ZONE,
        COLLECTION_ON_NODE,
        CORES_ON_NODE,
        /** In the steps of {@link LoadSteps}. */
        LOAD_ON_NODE
    }

    /** The room below the least aim, for the bytes that a plan sends. */
    static final int TIE_BREAK_BITS = 17;

    private static final int BITS_PER_AIM = 12;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<Aim> aims;

    AllocationStrategy(Aim... aims) {
        this.aims = List.of(aims);
    }

    /** The strategy of this name, in any case, or a refusal that names the setting or parameter. */
    public static AllocationStrategy parse(String name, String text) {
        String[] labels = Arrays.stream(values()).map(AllocationStrategy::label).toArray(String[]::new);
        return valueOf(new Settings(Map.of(name, text)).choice(name, labels).toUpperCase(Locale.ROOT));
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** What it costs to add a core where the aim's count is already this high. */
    long cost(Aim aim, int count) {
        int rank = aims.indexOf(aim);
        return rank < 0 ? 0 : (long) count << (TIE_BREAK_BITS + BITS_PER_AIM * (aims.size() - 1 - rank));
    }
}
