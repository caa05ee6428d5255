package io.cleave.node.coordination.backup;

import io.cleave.engine.support.json.Options;
import io.cleave.node.coordination.names.IndexResolver;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The body of a request for a snapshot, which is also the {@code config} of a policy. */
public record SnapshotRequest(SnapshotScope scope, List<String> expandWildcards, Map<String, Object> metadata) {
    public static SnapshotRequest read(Options body) {
        SnapshotRequest request = new SnapshotRequest(
                SnapshotScope.read(body, true), body.strings("expand_wildcards"), body.map("metadata"));
        body.oneOf("partial", "false");
        body.done();
        return request;
    }

    public SnapshotRunner.Order order(String name, IndexResolver resolver, Map<String, Object> moreMetadata) {
        Map<String, Object> all = new LinkedHashMap<>(metadata);
        all.putAll(moreMetadata);
        return new SnapshotRunner.Order(
                name, topology -> scope.in(topology, resolver, expandWildcards), scope.globalState(), all);
    }
}
