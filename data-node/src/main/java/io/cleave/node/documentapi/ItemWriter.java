package io.cleave.node.documentapi;

import io.cleave.model.access.Privilege;
import io.cleave.model.error.CleaveException;
import io.cleave.node.access.Caller;
import io.cleave.node.concurrent.Futures;
import io.cleave.node.document.Documents;
import io.cleave.node.document.Write;
import io.cleave.node.mapping.Mappings;
import io.cleave.node.names.DatedNames;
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
    private final Addresses addresses;
    private final Documents documents;
    private final Piping piping;
    private final Mappings mappings;
    private final ItemMeters meters;

    /** The items that share one are resolved once. */
    private record Name(String index, boolean requireAlias) {}

    ItemWriter(Addresses addresses, Documents documents, Mappings mappings, Piping piping, ItemMeters meters) {
        this.meters = meters;
        this.piping = piping;
        this.mappings = mappings;
        this.addresses = addresses;
        this.documents = documents;
    }

    /** An outcome for each item, in order. Items for one document take effect in order. */
    public List<Outcome> write(List<Item> given, WriteOptions options) {
        Outcome[] outcomes = new Outcome[given.size()];
        List<Integer> left = attempt(given, outcomes, options, null);
        // As if these items had come just after the deletion: they create the collection, or follow their alias.
        while (!left.isEmpty() && !options.deadline().hasPassed()) {
            List<Integer> positions = left;
            Outcome[] again = new Outcome[positions.size()];
            left = attempt(positions.stream().map(given::get).toList(), again, options, null).stream()
                    .map(positions::get)
                    .toList();
            IntStream.range(0, again.length).forEach(i -> outcomes[positions.get(i)] = again[i]);
        }
        meters.count(outcomes);
        return Arrays.asList(outcomes);
    }

    /** The same for one batch of a task, whose items fail if a collection that it has reached is deleted. */
    public List<Outcome> write(List<Item> given, WriteOptions options, Bindings bindings) {
        Outcome[] outcomes = new Outcome[given.size()];
        var _ = attempt(given, outcomes, options, bindings);
        meters.count(outcomes);
        return Arrays.asList(outcomes);
    }

    /** Fills the outcomes, and returns the positions of the items that may create what was deleted under them. */
    private List<Integer> attempt(
            List<Item> given, Outcome[] outcomes, WriteOptions options, @Nullable Bindings bindings) {
        List<Item> items = piping.apply(given, outcomes, options.deadline());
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
                                new Name(item.index(), item.requireAlias()),
                                name -> resolve(name, creatable.contains(name.index), options, bindings))
                        .get();
                if (item.update() != null && item.update().shown().enabled()) {
                    Caller.current()
                            .require(Privilege.READ, address.collection().name());
                }
                if (address.isStream()) {
                    StreamWrites.check(item);
                }
                Write routed = new Write(
                        write.id(), address.routing(write.id(), write.routing()), write.source(), write.condition());
                batches.computeIfAbsent(
                                address.collection().id(),
                                _ -> new CollectionBatch(
                                        address.collection(), mappings, documents, piping, options, outcomes))
                        .add(position, routed, item.update(), item.pipeline());
            } catch (CleaveException failure) {
                outcomes[position] = new Outcome.Failed(item.index(), write.id(), failure);
            }
        }
        return Futures.inParallel(batches.values(), CollectionBatch::run).stream()
                .flatMap(batch -> batch.metDeletion().stream())
                .filter(position -> items.get(position).mayCreate())
                .sorted()
                .toList();
    }

    /** Keeps a failure too, so that a thousand items do not each try to create the same collection. */
    private Supplier<Address> resolve(Name name, boolean mayCreate, WriteOptions options, @Nullable Bindings bindings) {
        try {
            String index = DatedNames.resolve(name.index);
            Address address = bindings == null
                    ? addresses.forWriting(index, name.requireAlias, mayCreate, options)
                    : addresses.forWriting(index, name.requireAlias, mayCreate, options, bindings);
            return () -> address;
        } catch (CleaveException failure) {
            return () -> {
                throw failure;
            };
        }
    }
}
