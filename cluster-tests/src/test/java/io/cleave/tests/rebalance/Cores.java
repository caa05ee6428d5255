package io.cleave.tests.rebalance;

import io.cleave.tests.harness.LocalCluster;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Where a collection's cores are, as the control plane shows them. {@code shards} holds each shard's nodes. */
record Cores(List<List<String>> shards, JsonNode nodes) {
    static Cores of(LocalCluster cluster, String collection) {
        JsonNode status = cluster.rebalance("action=CLUSTERSTATUS&collection=" + collection)
                .ok()
                .required("cluster");
        return new Cores(
                status.at("/collections/" + collection + "/shards")
                        .valueStream()
                        .map(shard -> shard.findValuesAsString("node"))
                        .toList(),
                status.required("nodes"));
    }

    long on(String node) {
        return shards.stream().filter(copies -> copies.contains(node)).count();
    }

    /** By node in the order of their names, empty nodes included. */
    List<Long> counts() {
        return nodes.propertyNames().stream().map(this::on).toList();
    }

    boolean keepsCopiesInDifferentZones() {
        return shards.stream()
                .allMatch(copies -> copies.stream()
                                .map(node -> nodes.at("/" + node + "/zone"))
                                .distinct()
                                .count()
                        == copies.size());
    }
}
