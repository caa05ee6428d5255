package io.cleave.control.placement;

import io.cleave.control.Fixtures;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** 500 nodes in five zones, 50 of them new and empty, and collections of ten shards with two copies each. */
final class LargeCluster {
    private static final int OLD_NODES = 450;

    private LargeCluster() {}

    static Scene withCollections(int count) {
        Scene scene = new Scene("abcde".repeat(100));
        Random random = new Random(7);
        scene.bytes = core -> (long) Math.floorMod(core.hashCode() * 7919, 1000) << 20;
        for (int index = 0; index < count; index++) {
            // The second copy is in the next zone.
            scene.put(Fixtures.collection(
                    "c" + index,
                    Map.of(),
                    random.ints(10, 0, OLD_NODES)
                            .mapToObj(first ->
                                    List.of("n" + first, "n" + (first + 1 + 5 * random.nextInt(80)) % OLD_NODES))
                            .toList()));
        }
        return scene;
    }
}
