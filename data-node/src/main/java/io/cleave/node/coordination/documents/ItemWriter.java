package io.cleave.node.coordination.documents;

import io.cleave.engine.schema.mapping.IndexingCost;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.concurrent.Futures;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.access.Privilege;
import io.cleave.model.error.CleaveException;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.access.Gate;
import io.cleave.node.coordination.access.UserRates;
import io.cleave.node.coordination.names.DatedNames;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.storage.document.Write;
import io.cleave.node.storage.index.Mappings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Carries out items. Each collection gets its own in one batch, and one that fails leaves the others alone. */
@Component
public final class ItemWriter {
    /** What an item takes on its way, beside its source. */
    private static final int ITEM_BYTES = 512;

    private final Addresses addresses;
    private final Documents documents;
    private final ItemPipelines itemPipelines;
    private final Mappings mappings;
    private final Topologies topologies;
    private final ItemMeters meters;
    private final UserRates rates;

    /** The items that share one are resolved once. */
    private record Name(String index, Expectations expectations) {}

    /** What the items of one part have in common. */
    private record Call(WriteOptions options, @Nullable Bindings bindings, ShownSources shown) {}

    ItemWriter(
            Addresses addresses,
            Documents documents,
            Mappings mappings,
            ItemPipelines itemPipelines,
            ItemMeters meters,
            Topologies topologies,
            Gate gate) {
        this.rates = gate.rates();
        this.topologies = topologies;
        this.meters = meters;
        this.itemPipelines = itemPipelines;
        this.mappings = mappings;
        this.addresses = addresses;
        this.documents = documents;
    }

    /** An outcome for each item, in order. Items for one document take effect in order. */
    public List<ItemResult> write(List<Item> items, WriteOptions options) {
        rates.admitWrites(Caller.current(), items.size());
        return inParts(items, options, null);
    }

    /** The same for one batch of a task, whose items fail if a collection that it has reached is deleted. */
    public List<ItemResult> write(List<Item> items, WriteOptions options, Bindings bindings) {
        rates.awaitWrites(Caller.current(), items.size());
        return inParts(items, options, bindings);
    }

    /** One part at a time, so that what pipelines make and what nodes copy is never held for the whole request. */
    private List<ItemResult> inParts(List<Item> items, WriteOptions options, @Nullable Bindings bindings) {
        ShownSources shown = new ShownSources();
        List<ItemResult> outcomes = new ArrayList<>(items.size());
        try {
            while (outcomes.size() < items.size()) {
                List<Item> part = firstPart(items.subList(outcomes.size(), items.size()));
                Call call = new Call(
                        outcomes.size() + part.size() == items.size() ? options : options.withoutWaiting(),
                        bindings,
                        shown);
                List<ItemResult> written = MemoryAccount.temporarily(() -> writeFirst(part, call));
                outcomes.addAll(written);
                MemoryAccount.current()
                        .charge(written.stream()
                                .mapToLong(outcome -> outcome instanceof ItemResult.Failed failed ? failed.bytes() : 0)
                                .sum());
            }
        } catch (CleaveException failure) {
            // The earlier parts have been written, so the request as a whole cannot fail.
            items.subList(outcomes.size(), items.size())
                    .forEach(item -> outcomes.add(
                            new ItemResult.Failed(item.index(), item.write().id(), failure)));
        }
        meters.count(outcomes);
        return outcomes;
    }

    private static List<Item> firstPart(List<Item> items) {
        int count = 0;
        for (long bytes = 0; count < items.size(); count++) {
            bytes += ITEM_BYTES + items.get(count).sourceBytes();
            if (count > 0 && bytes > Heap.WRITE_BATCH) {
                break;
            }
        }
        return items.subList(0, count);
    }

    /** Writes as many items as the pipelines get through in one batch, and returns their outcomes. */
    private List<ItemResult> writeFirst(List<Item> given, Call call) {
        Deadline deadline = call.options.deadline();
        ItemResult[] outcomes = new ItemResult[given.size()];
        List<Item> piped = itemPipelines.applyToFirst(given, outcomes, deadline);
        List<Integer> left = attempt(piped, outcomes, call);
        // As if these items had come just after the deletion: they create the collection, or follow their alias.
        while (call.bindings == null && !left.isEmpty() && !deadline.hasPassed()) {
            List<Integer> positions = left;
            ItemResult[] again = new ItemResult[positions.size()];
            left =
                    attempt(
                                    itemPipelines.apply(
                                            positions.stream().map(given::get).toList(), again, deadline),
                                    again,
                                    call)
                            .stream()
                            .map(positions::get)
                            .toList();
            IntStream.range(0, again.length).forEach(i -> outcomes[positions.get(i)] = again[i]);
        }
        return Arrays.asList(outcomes).subList(0, piped.size());
    }

    /** Fills the outcomes, and returns the positions of the items that may create what was deleted under them. */
    private List<Integer> attempt(List<Item> items, ItemResult[] outcomes, Call call) {
        Map<Name, Supplier<Address>> resolved = new HashMap<>();
        Map<String, CollectionBatch> batches = new LinkedHashMap<>();
        Set<String> creatable = new HashSet<>();
        for (Item item : items) {
            if (item.mayCreate()) {
                creatable.add(item.index());
            }
        }
        for (int position = 0; position < items.size(); position++) {
            if (outcomes[position] != null) {
                continue;
            }
            Item item = items.get(position);
            Write write = item.write();
            try {
                Address address = resolved.computeIfAbsent(
                                new Name(item.index(), item.expectations()),
                                name -> resolve(item, creatable.contains(name.index), call.options, call.bindings))
                        .get();
                // A script could tell of the document too, in an error or by whether it writes.
                if (item.update() != null
                        && (item.update().shown().enabled() || item.update().script() != null)) {
                    Caller.current()
                            .require(
                                    Privilege.READ,
                                    address.confinement().isEmpty()
                                            ? address.collection().name()
                                            : item.index());
                }
                if (write.source() != null) {
                    IndexingCost.requireSmallEnough(write.source());
                }
                if (address.isStream()) {
                    StreamWrites.check(item);
                }
                Write routed = new Write(
                        write.id(), address.routing(write.id(), write.routing()), write.source(), write.condition());
                batches.computeIfAbsent(
                                address.collection().id(),
                                _ -> new CollectionBatch(
                                        address.collection(),
                                        mappings,
                                        topologies,
                                        documents,
                                        itemPipelines,
                                        call.shown,
                                        call.options,
                                        outcomes))
                        .add(position, routed, item.update(), item.pipeline(), address.confinement());
            } catch (CleaveException failure) {
                outcomes[position] = new ItemResult.Failed(item.index(), write.id(), failure);
            }
        }
        return Futures.inParallel(batches.values(), CollectionBatch::run).stream()
                .flatMap(batch -> batch.metDeletion().stream())
                .filter(position -> items.get(position).mayCreate())
                .sorted()
                .toList();
    }

    /** Keeps a failure too, so that a thousand items do not each try to create the same collection. */
    private Supplier<Address> resolve(
            Item first, boolean mayCreate, WriteOptions options, @Nullable Bindings bindings) {
        try {
            String index = DatedNames.resolve(first.index());
            Address address = bindings == null
                    ? addresses.forWriting(index, first, mayCreate, options)
                    : addresses.forWriting(index, first, mayCreate, options, bindings);
            return () -> address;
        } catch (CleaveException failure) {
            return () -> {
                throw failure;
            };
        }
    }
}
