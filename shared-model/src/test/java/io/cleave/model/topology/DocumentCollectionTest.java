package io.cleave.model.topology;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.model.definition.Definition;
import io.cleave.model.hash.HashRange;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class DocumentCollectionTest {
    @Property(tries = 100, seed = "1")
    void throughAnyChainOfReshardsEachHashHasOneOwnerThatWasBuiltFromItsLast(
            @ForAll @Size(min = 1, max = 4) List<@IntRange(min = 1, max = 200) Integer> counts, @ForAll int hash) {
        DocumentCollection collection = active(2);
        Set<Integer> usedIds = new HashSet<>(Set.of(0, 1));
        for (int count : counts) {
            Shard before = collection.ownerOf(hash, "id");
            DocumentCollection building = collection.withTargets(layout(count));
            assertThat(building.ownerOf(hash, "id")).isEqualTo(before);
            assertThat(building.withoutTargets().owners()).isEqualTo(collection.owners());

            DocumentCollection cutOver = building.cutOver();
            Shard after = cutOver.ownerOf(hash, "id");
            assertThat(after.range().contains(hash, "id")).isTrue();
            assertThat(after.sources()).contains(before.id());
            assertThat(after.term()).isGreaterThan(before.term());
            assertThat(cutOver.others())
                    .hasSameSizeAs(collection.owners())
                    .allMatch(shard -> shard.state() == Shard.State.RETIRED);

            collection = cutOver.withoutRetired();
            assertThat(collection.others()).isEmpty();
            assertThat(collection.owners())
                    .hasSize(count)
                    .allMatch(shard -> shard.sources().isEmpty() && usedIds.add(shard.id()));
        }
    }

    @Example
    void targetsThatCoverOnlyPartOfASourceAreRefusedBeforeAnythingIsBuilt() {
        assertThatThrownBy(() -> active(1).withTargets(layout(2).subList(0, 1))).hasMessageContaining("do not tile");
    }

    private static DocumentCollection active(int shards) {
        return DocumentCollection.create(
                        "id", "books", new Definition(1, 0, Map.of(), Map.of(), Map.of()), layout(shards))
                .withEachShard(shard -> shard.withState(Shard.State.ACTIVE));
    }

    private static List<Placement> layout(int shards) {
        return HashRange.ALL.split(shards).stream()
                .map(range -> new Placement(range, List.of("node-1")))
                .toList();
    }
}
