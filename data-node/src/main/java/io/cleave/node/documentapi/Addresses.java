package io.cleave.node.documentapi;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.catalog.ActiveCopies;
import io.cleave.node.catalog.Blocks;
import io.cleave.node.catalog.Catalog;
import io.cleave.node.catalog.ClusterSettings;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.http.Errors;
import io.cleave.node.mapping.Mappings;
import io.cleave.node.names.Alias;
import io.cleave.node.names.IndexResolver;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Finds the one collection that a get or a write goes to. */
@Component
final class Addresses {
    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;
    private final Mappings mappings;

    Addresses(Topologies topologies, IndexResolver resolver, Catalog catalog, Mappings mappings) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
        this.mappings = mappings;
    }

    Address forReading(String name) {
        Topology topology = topologies.current();
        DocumentCollection collection = topology.named(name);
        if (collection != null) {
            return address(collection, null);
        }
        List<Alias> aliases = resolver.alias(topology, name);
        if (aliases.isEmpty()) {
            throw IndexResolver.notFound(name);
        }
        if (aliases.size() > 1) {
            throw Errors.illegalArgument(
                    "alias [%s] has more than one index associated with it, can't execute a single index op"
                            .formatted(name));
        }
        return address(aliases.getFirst().collection(), aliases.getFirst().indexRouting());
    }

    /** Creates a missing collection if the write may. */
    Address forWriting(String name, boolean requireAlias, boolean mayCreate, WriteOptions options) {
        Topology topology = topologies.current();
        DocumentCollection collection = topology.named(name);
        Alias alias = collection == null ? resolver.writeAlias(topology, name) : null;
        if (alias != null) {
            return writable(address(alias.collection(), alias.indexRouting()), options);
        }
        if (requireAlias) {
            throw new CleaveException(
                    ErrorCode.INDEX_NOT_FOUND,
                    "no such index [%s] and [require_alias] request flag is [true] and [%s] is not an alias"
                            .formatted(name, name));
        }
        if (collection != null) {
            return writable(address(collection, null), options);
        }
        if (!mayCreate || !ClusterSettings.mayCreateOnWrite(topology, name)) {
            throw IndexResolver.notFound(name);
        }
        catalog.createForWrite(name, options.deadline());
        return forWriting(name, false, false, options);
    }

    private Address writable(Address address, WriteOptions options) {
        DocumentCollection collection = address.collection();
        Blocks.requireWritable(collection);
        // Every write waits for its primary anyway.
        boolean wantsReplicas =
                options.copies().equals(ActiveCopies.ALL) || options.copies().count() > 1;
        if (wantsReplicas && !options.copies().await(topologies, collection.id(), options.deadline())) {
            throw new CleaveException(
                    ErrorCode.UNAVAILABLE_SHARDS,
                    "[%s] has too few active copies for [wait_for_active_shards]".formatted(collection.name()));
        }
        return address;
    }

    private Address address(DocumentCollection collection, @Nullable String aliasRouting) {
        return new Address(collection, aliasRouting, mappings.of(collection).requiresRouting());
    }
}
