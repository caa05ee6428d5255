package io.cleave.node.coordination.documents;

import io.cleave.engine.support.json.Errors;
import io.cleave.model.access.Privilege;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.catalog.Blocks;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.ClusterSettings;
import io.cleave.node.coordination.catalog.DataStream;
import io.cleave.node.coordination.names.Alias;
import io.cleave.node.coordination.names.DatedNames;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.names.Target;
import io.cleave.node.storage.index.Mappings;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Finds the one collection that a get or a write goes to, if the request's caller may go there. */
@Component
public final class Addresses {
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

    public Address forReading(String asked) {
        String name = DatedNames.resolve(asked);
        Caller caller = Caller.current();
        caller.require(Privilege.READ, name);
        Topology topology = topologies.current();
        DocumentCollection collection = topology.named(name);
        if (collection != null) {
            return address(collection, null, List.of());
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
        Alias alias = aliases.getFirst();
        Target target = alias.target();
        return address(alias.collection(), alias, target.confines(caller) ? target.filters() : List.of());
    }

    /** Creates a missing collection if the write may. The item is the first of those that go there and expect the same. */
    Address forWriting(String name, Item first, boolean mayCreate, WriteOptions options) {
        Caller caller = Caller.current();
        Topology topology = topologies.current();
        DocumentCollection collection = topology.named(name);
        List<AliasOptions> ways = collection == null || caller.may(Privilege.WRITE, name)
                ? List.of()
                : writableAliases(collection, caller);
        if (!caller.may(Privilege.WRITE, name) && ways.isEmpty()) {
            throw caller.lacks(Privilege.WRITE, name);
        }
        Alias alias = collection == null ? resolver.writeAlias(topology, name) : null;
        Expectations expected = first.expectations();
        if (expected.dataStream()
                && (alias != null
                        ? !DataStream.isOne(alias)
                        : collection != null || !Catalog.wouldBeStream(topology, name, true))) {
            throw new CleaveException(
                    ErrorCode.INDEX_NOT_FOUND,
                    "no such index [%s] and [require_data_stream] request flag is [true] and it is not a data stream"
                            .formatted(name));
        }
        if (alias != null) {
            boolean confined = alias.options().isFiltered()
                    && !caller.may(Privilege.WRITE, alias.collection().name());
            return writable(
                    address(
                            alias.collection(),
                            alias,
                            confined ? List.of(alias.options().filter()) : List.of()),
                    expected,
                    options);
        }
        if (expected.alias()) {
            throw new CleaveException(
                    ErrorCode.INDEX_NOT_FOUND,
                    "no such index [%s] and [require_alias] request flag is [true] and [%s] is not an alias"
                            .formatted(name, name));
        }
        if (collection != null) {
            List<Map<String, Object>> filters = ways.stream().allMatch(AliasOptions::isFiltered)
                    ? ways.stream().map(AliasOptions::filter).toList()
                    : List.of();
            return writable(address(collection, null, filters), expected, options);
        }
        if (!mayCreate || !ClusterSettings.mayCreateOnWrite(topology, name)) {
            throw IndexResolver.notFound(name);
        }
        catalog.createForWrite(name, expected.dataStream() || StreamWrites.fits(first), options.deadline());
        // It may be deleted again at once.
        return forWriting(name, first, !options.deadline().hasPassed(), options);
    }

    /** The same for a write of a task, which keeps to the collections that the task has reached before. */
    Address forWriting(String name, Item first, boolean mayCreate, WriteOptions options, Bindings bindings) {
        bindings.requireIntact(topologies.current(), name);
        Address address = forWriting(name, first, mayCreate && !bindings.has(name), options);
        // The name may have passed to another collection since the first check.
        bindings.requireIntact(topologies.current(), name);
        bindings.bind(name, address.collection());
        return address;
    }

    /** A write by query names each match's own collection, although the request named an alias or a data stream. */
    private static List<AliasOptions> writableAliases(DocumentCollection collection, Caller caller) {
        return collection.definition().aliases().entrySet().stream()
                .filter(alias -> caller.may(Privilege.WRITE, alias.getKey()))
                .map(Map.Entry::getValue)
                .toList();
    }

    private Address writable(Address address, Expectations expected, WriteOptions options) {
        DocumentCollection collection = address.collection();
        Blocks.requireWritable(collection);
        if (!expected.dynamicTemplates().isEmpty()
                && expected.dynamicTemplates().keySet().stream()
                        .anyMatch(field -> mappings.of(collection).property(field) == null)) {
            NamedTemplates.apply(catalog, collection.id(), expected.dynamicTemplates(), options.deadline());
        }
        // Every write waits for its primary anyway.
        boolean wantsReplicas =
                options.copies().equals(ActiveCopies.ALL) || options.copies().count() > 1;
        if (wantsReplicas && lacksCopies(collection, options)) {
            throw new CleaveException(
                    ErrorCode.UNAVAILABLE_SHARDS,
                    "[%s] has too few active copies for [wait_for_active_shards]".formatted(collection.name()));
        }
        return address;
    }

    /** A collection that is deleted during the wait is left for the write to find missing, and perhaps to create. */
    private boolean lacksCopies(DocumentCollection collection, WriteOptions options) {
        try {
            return !options.copies().await(topologies, collection.id(), options.deadline());
        } catch (CleaveException failure) {
            if (failure.code() != ErrorCode.INDEX_NOT_FOUND) {
                throw failure;
            }
            return false;
        }
    }

    private Address address(
            DocumentCollection collection, @Nullable Alias alias, List<Map<String, Object>> confinement) {
        IndexResolver.requireOpen(collection);
        return new Address(
                collection,
                alias == null ? null : alias.options().indexRouting(),
                mappings.of(collection).requiresRouting(),
                alias != null
                        && (DataStream.isOne(alias)
                                || Ageing.streamWrittenTo(collection).isPresent()),
                confinement);
    }
}
