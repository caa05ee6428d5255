package io.cleave.model.topology;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.model.definition.Definition;
import io.cleave.model.definition.Remap;
import io.cleave.model.definition.SettingsChange;
import io.cleave.model.hash.HashRange;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class GenerationsTest {
    private static final List<Placement> ONE_SHARD = List.of(new Placement(HashRange.ALL, List.of("a")));

    private static Remap to(int edition) {
        return new Remap(Map.of("edition", edition), SettingsChange.NONE, null, null);
    }

    private static Object editionOf(DocumentCollection collection, int shard) {
        Definition definition = collection.definitionOf(collection.generations().of(shard));
        return definition == null ? "forgotten" : definition.mapping().get("edition");
    }

    /** Each step is a reshard or a remap, which is cancelled or completed. */
    @Property(tries = 200, seed = "3")
    void eachShardKeepsTheMappingThatItWasBuiltUnder(@ForAll @Size(max = 12) List<@IntRange(max = 3) Integer> steps) {
        DocumentCollection collection = DocumentCollection.create(
                "id", "name", new Definition(1, 0, Map.of(), Map.of("edition", 0), Map.of()), ONE_SHARD);
        Map<Integer, Integer> served = new HashMap<>(Map.of(0, 0));
        int edition = 0;
        for (int step : steps) {
            int next = step % 2 == 0 ? edition : edition + 1;
            long version = collection.definition().version();
            collection = (next == edition ? collection : collection.withRemap(to(next))).withTargets(ONE_SHARD);
            int target = collection.others().getFirst().id();
            assertThat(editionOf(collection, target)).isEqualTo(next);
            assertThat(collection.definition().mapping()).containsEntry("edition", edition);
            collection = step < 2
                    ? collection.withoutTargets()
                    : collection.cutOver().withoutRetired();
            assertThat(collection.definition().version() > version).isEqualTo(next != edition);
            if (step >= 2) {
                edition = next;
                served.put(target, edition);
            }
            assertThat(collection.generations().incoming()).isNull();
            for (var shard : served.entrySet()) {
                assertThat(editionOf(collection, shard.getKey()))
                        .isEqualTo(edition - shard.getValue() > 3 ? "forgotten" : shard.getValue());
            }
        }
    }
}
