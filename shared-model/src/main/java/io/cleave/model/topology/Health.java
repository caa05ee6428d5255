package io.cleave.model.topology;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How complete some shards are. Only shards that own a range count, so a reshard does not change the colour.
 *
 * @param relocating copies and shards that are being made in place of others, which still serve
 */
public record Health(
        Colour status,
        int primaries,
        int active,
        int relocating,
        int initializing,
        int unassigned,
        int unassignedPrimaries) {
    public static final Health EMPTY = new Health(Colour.GREEN, 0, 0, 0, 0, 0, 0);
    public static final Health MISSING = new Health(Colour.RED, 0, 0, 0, 0, 0, 0);

    /** From best to worst. */
    public enum Colour {
        GREEN,
        YELLOW,
        RED;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        public boolean isAtLeast(Colour other) {
            return compareTo(other) <= 0;
        }
    }

    public static Health of(Topology topology, Collection<DocumentCollection> collections) {
        return collections.stream().map(collection -> of(topology, collection)).reduce(EMPTY, Health::plus);
    }

    public static Health of(Topology topology, DocumentCollection collection) {
        int building = (int) collection.others().stream()
                .filter(shard -> shard.state() == Shard.State.BUILDING)
                .count();
        return collection.owners().stream()
                .map(shard -> of(topology, collection, shard))
                .reduce(new Health(Colour.GREEN, 0, 0, building, 0, 0, 0), Health::plus);
    }

    public static Health of(Topology topology, DocumentCollection collection, Shard shard) {
        int wanted = collection.definition().replicas() + 1;
        if (obstacle(topology, collection, shard) != null) {
            return new Health(Colour.RED, 0, 0, 0, 0, wanted, 1);
        }
        int inSync = activeCopies(topology, shard);
        int placed = (int) shard.copies().stream().filter(topology::isLive).count();
        int active = Math.min(inSync, wanted);
        return new Health(
                active == wanted ? Colour.GREEN : Colour.YELLOW,
                Math.min(active, 1),
                active,
                Math.max(0, placed - wanted),
                Math.min(placed, wanted) - active,
                Math.max(0, wanted - placed),
                0);
    }

    /** The copies that are in sync on live nodes; none unless the primary is among them. */
    public static int activeCopies(Topology topology, Shard shard) {
        return shard.state() == Shard.State.ACTIVE && topology.isLed(shard)
                ? (int) shard.inSync().stream().filter(topology::isLive).count()
                : 0;
    }

    /** Why the colour is not green: a sentence for each shard concerned, the red ones first. */
    public static List<String> reasons(Topology topology, Collection<DocumentCollection> collections) {
        List<String> red = new ArrayList<>();
        List<String> yellow = new ArrayList<>();
        for (DocumentCollection collection : collections) {
            for (int number = 0; number < collection.owners().size(); number++) {
                Shard shard = collection.owners().get(number);
                String obstacle = obstacle(topology, collection, shard);
                if (obstacle != null) {
                    red.add("shard %d of [%s] cannot serve: %s".formatted(number, collection.name(), obstacle));
                } else if (of(topology, collection, shard).status != Colour.GREEN) {
                    yellow.add("shard %d of [%s] %s"
                            .formatted(number, collection.name(), shortage(topology, collection, shard)));
                }
            }
        }
        red.addAll(yellow);
        return red;
    }

    /** What keeps a shard from serving. A source may still hold acknowledged writes that the shard has yet to get. */
    private static @Nullable String obstacle(Topology topology, DocumentCollection collection, Shard shard) {
        if (!topology.isLed(shard)) {
            return lossOfPrimary(topology, shard);
        }
        for (int id : shard.sources()) {
            Shard source = collection.shard(id);
            if (source != null && !topology.isLed(source)) {
                return "of a shard that it replaces, " + lossOfPrimary(topology, source);
            }
        }
        return null;
    }

    private static String lossOfPrimary(Topology topology, Shard shard) {
        String primary = topology.isLive(shard.primary())
                ? "the primary has failed on %s (%s)".formatted(shard.primary(), shard.fault())
                : "the primary's node %s is not live".formatted(shard.primary());
        return "%s, and no other of the in-sync copies %s can take over".formatted(primary, shard.inSync());
    }

    private static String shortage(Topology topology, DocumentCollection collection, Shard shard) {
        if (shard.state() == Shard.State.CREATING) {
            return "is being made";
        }
        int wanted = collection.definition().replicas() + 1;
        List<String> causes = new ArrayList<>();
        for (String node : shard.copies()) {
            if (!topology.isLive(node)) {
                causes.add(node + " is not live");
            } else if (!shard.inSync().contains(node)) {
                causes.add("the copy on %s is catching up".formatted(node));
            }
        }
        if (shard.copies().size() < wanted) {
            causes.add("no node may take another, as _cluster/allocation/explain shows");
        }
        return "has %d of its %d copies: %s"
                .formatted(activeCopies(topology, shard), wanted, String.join(", and ", causes));
    }

    public Health plus(Health other) {
        return new Health(
                status.isAtLeast(other.status) ? other.status : status,
                primaries + other.primaries,
                active + other.active,
                relocating + other.relocating,
                initializing + other.initializing,
                unassigned + other.unassigned,
                unassignedPrimaries + other.unassignedPrimaries);
    }

    public int wanted() {
        return active + initializing + unassigned;
    }

    public double activePercent() {
        return wanted() == 0 ? 100 : 100.0 * active / wanted();
    }
}
