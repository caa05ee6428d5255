package io.cleave.control.rebalance;

import static java.util.Objects.requireNonNull;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.text.Glob;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Topology;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Finds the collections and nodes that a request names. */
final class Names {
    private Names() {}

    /** The collections in a list of names and patterns, each of which must match; all of them if there is no list. */
    static List<DocumentCollection> collections(Topology topology, Optional<String> list) {
        Set<String> names = new TreeSet<>();
        list.ifPresentOrElse(
                items -> Arrays.stream(items.split(",", -1))
                        .map(String::strip)
                        .distinct()
                        .forEach(item -> names.addAll(matching(topology, item))),
                () -> names.addAll(topology.collectionIds().keySet()));
        return names.stream().map(name -> requireNonNull(topology.named(name))).toList();
    }

    private static List<String> matching(Topology topology, String item) {
        Set<String> all = topology.collectionIds().keySet();
        List<String> names = all.contains(item)
                ? List.of(item)
                : all.stream().filter(name -> Glob.matches(item, name)).toList();
        if (names.isEmpty()) {
            throw new CleaveException(ErrorCode.INDEX_NOT_FOUND, "no collection matches [%s]".formatted(item));
        }
        return names;
    }

    static DocumentCollection collection(Topology topology, String name) {
        DocumentCollection collection = topology.named(name);
        if (collection == null) {
            throw new CleaveException(ErrorCode.INDEX_NOT_FOUND, "there is no collection [%s]".formatted(name));
        }
        return collection;
    }

    /** The name of the node with this name, or with this host and HTTP port. A live node wins a shared address. */
    static String node(Topology topology, String nameOrAddress) {
        if (topology.nodes().containsKey(nameOrAddress)) {
            return nameOrAddress;
        }
        return topology.nodes().values().stream()
                .filter(node -> nameOrAddress.equals(node.host() + ":" + node.httpPort()))
                .max(Comparator.comparing(Node::live))
                .map(Node::name)
                .orElseThrow(() -> new CleaveException(
                        ErrorCode.RESOURCE_NOT_FOUND, "there is no node [%s]".formatted(nameOrAddress)));
    }
}
