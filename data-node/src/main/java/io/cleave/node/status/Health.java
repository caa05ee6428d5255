package io.cleave.node.status;

import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.node.catalog.ActiveCopies;
import java.util.Collection;
import java.util.Locale;
import tools.jackson.core.JsonGenerator;

/**
 * How complete some shards are. Only shards that own a range count, so a reshard does not change the colour.
 *
 * @param relocating copies and shards that are being made in place of others, which still serve
 */
record Health(
        Colour status,
        int primaries,
        int active,
        int relocating,
        int initializing,
        int unassigned,
        int unassignedPrimaries) {
    static final Health EMPTY = new Health(Colour.GREEN, 0, 0, 0, 0, 0, 0);
    static final Health MISSING = new Health(Colour.RED, 0, 0, 0, 0, 0, 0);

    /** From best to worst. */
    enum Colour {
        GREEN,
        YELLOW,
        RED;

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        boolean isAtLeast(Colour other) {
            return compareTo(other) <= 0;
        }
    }

    static Health of(Topology topology, Collection<DocumentCollection> collections) {
        return collections.stream().map(collection -> of(topology, collection)).reduce(EMPTY, Health::plus);
    }

    static Health of(Topology topology, DocumentCollection collection) {
        int building = (int) collection.others().stream()
                .filter(shard -> shard.state() == Shard.State.BUILDING)
                .count();
        return collection.owners().stream()
                .map(shard -> of(topology, collection, shard))
                .reduce(new Health(Colour.GREEN, 0, 0, building, 0, 0, 0), Health::plus);
    }

    static Health of(Topology topology, DocumentCollection collection, Shard shard) {
        int wanted = collection.definition().replicas() + 1;
        if (!topology.isLive(shard.primary())) {
            return new Health(Colour.RED, 0, 0, 0, 0, wanted, 1);
        }
        int inSync = ActiveCopies.of(topology, shard);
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

    Health plus(Health other) {
        return new Health(
                status.isAtLeast(other.status) ? other.status : status,
                primaries + other.primaries,
                active + other.active,
                relocating + other.relocating,
                initializing + other.initializing,
                unassigned + other.unassigned,
                unassignedPrimaries + other.unassignedPrimaries);
    }

    int wanted() {
        return active + initializing + unassigned;
    }

    double activePercent() {
        return wanted() == 0 ? 100 : 100.0 * active / wanted();
    }

    void writeProperties(JsonGenerator json) {
        json.writeStringProperty("status", status.label())
                .writeNumberProperty("active_shards", active)
                .writeNumberProperty("relocating_shards", relocating)
                .writeNumberProperty("initializing_shards", initializing)
                .writeNumberProperty("unassigned_shards", unassigned)
                .writeNumberProperty("unassigned_primary_shards", unassignedPrimaries);
    }
}
