package io.cleave.node.coordination.backup;

import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.shard.repository.Contents;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the {@code indices} of a snapshot or a restore pick. A data stream goes by its own name: it is picked whole, or
 * left out whole, whatever the patterns say of its collections' names.
 *
 * @param indices empty for everything
 * @param lenient whether a name or a pattern may match nothing, as long as another matches
 */
public record SnapshotScope(List<String> indices, boolean lenient, boolean globalState) {
    public static SnapshotScope read(Options body, boolean globalStateByDefault) {
        if (!Set.of("none").containsAll(body.strings("feature_states"))) {
            throw body.refusal("supports only [none] for [feature_states]");
        }
        return new SnapshotScope(
                body.strings("indices").stream()
                        .flatMap(list -> Patterns.of(list).parts().stream())
                        .toList(),
                body.flag("ignore_unavailable", false),
                body.flag("include_global_state", globalStateByDefault));
    }

    private Patterns patterns() {
        return indices.isEmpty() ? Patterns.of(null) : new Patterns(indices);
    }

    /** As in Elasticsearch, {@code -*} asks for no collection. */
    private boolean wantsNone() {
        return !indices.isEmpty() && indices.getLast().equals("-*");
    }

    public boolean picksStream(String stream) {
        return !wantsNone() && patterns().select(stream);
    }

    private boolean leavesOut(String stream) {
        return !new Patterns(Stream.concat(Stream.of("*"), indices.stream()).toList()).select(stream);
    }

    /** The cluster's collections to save. Aliases and date math count too. */
    public List<DocumentCollection> in(Topology topology, IndexResolver resolver, List<String> expandWildcards) {
        IndexOptions options =
                new IndexOptions(lenient, lenient || indices.isEmpty(), true, true, true).expanding(expandWildcards);
        Set<String> named = new HashSet<>();
        if (!wantsNone()) {
            // The streams come last, so that the resolver finds something even if the patterns leave out every other
            // name.
            Stream<String> streams = resolver.aliases(topology).entrySet().stream()
                    .filter(alias -> options.expandOpen()
                            && DataStream.isOne(alias.getValue().getFirst())
                            && picksStream(alias.getKey()))
                    .map(Map.Entry::getKey);
            resolver.collections(
                            topology,
                            Stream.concat(patterns().parts().stream(), streams).collect(Collectors.joining(",")),
                            options)
                    .forEach(collection -> named.add(collection.name()));
        }
        List<DocumentCollection> picked = topology.published().stream()
                .filter(collection -> named.contains(collection.name())
                        && Ageing.stream(collection).filter(this::leavesOut).isEmpty())
                .toList();
        requireSomething(picked);
        requireServing(topology, picked);
        return picked;
    }

    /** The names of a snapshot's collections to restore. */
    public List<String> in(Contents contents) {
        Set<String> names = new HashSet<>();
        List<String> picked = new ArrayList<>();
        contents.collections().forEach((name, saved) -> {
            Optional<String> stream = Ageing.stream(saved.definition());
            names.add(name);
            stream.ifPresent(names::add);
            if (stream.filter(this::picksStream).isPresent()
                    || (patterns().select(name)
                            && stream.filter(this::leavesOut).isEmpty())) {
                picked.add(name);
            }
        });
        for (String part : indices) {
            if (!lenient && !part.startsWith("-") && names.stream().noneMatch(Patterns.of(part)::select)) {
                throw IndexResolver.notFound(part);
            }
        }
        requireSomething(picked);
        return picked;
    }

    /** Success with nothing done would be found out only when the backup is needed. */
    private void requireSomething(List<?> picked) {
        if (picked.isEmpty() && !(globalState && (indices.isEmpty() || wantsNone()))) {
            throw IndexResolver.notFound(String.join(",", patterns().parts()));
        }
    }

    static void requireServing(Topology topology, List<DocumentCollection> collections) {
        if (Health.of(topology, collections).status() == Health.Colour.RED) {
            throw new CleaveException(
                    ErrorCode.UNAVAILABLE_SHARDS,
                    Health.reasons(topology, collections).getFirst());
        }
    }
}
