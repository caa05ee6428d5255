package io.cleave.node.coordination.documents;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.Topology;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.IndexSettings;
import io.cleave.node.coordination.ingest.Incoming;
import io.cleave.node.coordination.ingest.Pipelines;
import io.cleave.node.storage.document.Write;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.lucene.util.BytesRef;
import org.springframework.stereotype.Component;

/** Puts items through their pipelines: the request's or else their collection's default one, and then its final one. */
@Component
final class ItemPipelines {
    private static final String NONE = "_none";
    private static final int MAX_REROUTES = 10;

    private final Topologies topologies;
    private final Catalog catalog;
    private final Pipelines pipelines;

    ItemPipelines(Topologies topologies, Catalog catalog, Pipelines pipelines) {
        this.topologies = topologies;
        this.catalog = catalog;
        this.pipelines = pipelines;
    }

    /** The items as the pipelines leave them. One that fails stays as it was, and gets its outcome. */
    List<Item> apply(List<Item> items, ItemResult[] outcomes, Deadline deadline) {
        List<Item> piped = new ArrayList<>(items.size());
        while (piped.size() < items.size()) {
            ItemResult[] failures = new ItemResult[items.size() - piped.size()];
            List<Item> next = applyToFirst(items.subList(piped.size(), items.size()), failures, deadline);
            System.arraycopy(failures, 0, outcomes, piped.size(), next.size());
            piped.addAll(next);
        }
        return piped;
    }

    /** The same for the first items: at least one, and as many as make a batch. The outcomes of the rest mean nothing. */
    List<Item> applyToFirst(List<Item> items, ItemResult[] outcomes, Deadline deadline) {
        Topology topology = topologies.current();
        Map<String, Map<String, Object>> settings = new HashMap<>();
        Function<String, Map<String, Object>> settingsOf =
                index -> settings.computeIfAbsent(index, _ -> catalog.settingsForWrite(topology, index));
        BitSet due = new BitSet();
        due.set(0, items.size());
        List<Item> piped = items;
        for (int round = 0; !due.isEmpty() && round <= MAX_REROUTES; round++) {
            piped = pass(piped, due, outcomes, IndexSettings.DEFAULT_PIPELINE, settingsOf, deadline);
        }
        for (int position : due.stream().toArray()) {
            outcomes[position] = new ItemResult.Failed(
                    items.get(position).index(),
                    items.get(position).write().id(),
                    Errors.illegalArgument("index cycle detected: a document may be rerouted at most %d times"
                            .formatted(MAX_REROUTES)));
        }
        due.set(0, piped.size());
        return pass(piped, due, outcomes, IndexSettings.FINAL_PIPELINE, settingsOf, deadline);
    }

    /** Runs one pipeline on each item that is due, and leaves due those that it has rerouted. */
    private List<Item> pass(
            List<Item> items,
            BitSet due,
            ItemResult[] outcomes,
            String setting,
            Function<String, Map<String, Object>> settingsOf,
            Deadline deadline) {
        boolean last = setting.equals(IndexSettings.FINAL_PIPELINE);
        List<Integer> positions = new ArrayList<>();
        List<Pipelines.Input> inputs = new ArrayList<>();
        String index = null;
        Object usual = null;
        for (int position = due.nextSetBit(0); position >= 0; position = due.nextSetBit(position + 1)) {
            Item item = items.get(position);
            if (!item.index().equals(index)) {
                index = item.index();
                usual = settingsOf.apply(index).get(setting);
            }
            Object pipeline = last || item.pipeline() == null ? usual : item.pipeline();
            Write write = item.write();
            BytesRef source = pipeline == null || pipeline.equals(NONE) ? null : item.document();
            if (pipeline != null && source != null && outcomes[position] == null) {
                positions.add(position);
                inputs.add(new Pipelines.Input(
                        pipeline.toString(), new Incoming(item.index(), write.id(), write.routing(), source)));
            }
        }
        due.clear();
        if (inputs.isEmpty()) {
            return items;
        }
        List<Item> piped = new ArrayList<>(items);
        Iterator<Pipelines.Output> outputs = pipelines.run(inputs, deadline).iterator();
        for (int position : positions) {
            if (!outputs.hasNext()) {
                return piped.subList(0, position);
            }
            Item item = items.get(position);
            try {
                Pipelines.Output output = outputs.next();
                if (output.document() == null && output.failure() == null) {
                    outcomes[position] = ItemResult.Done.nothing(
                            item.index(), requireNonNullElse(item.write().id(), "auto-generated"), true);
                } else {
                    piped.set(position, changed(item, output, last));
                    due.set(position, output.rerouted());
                }
            } catch (CleaveException failure) {
                outcomes[position] =
                        new ItemResult.Failed(item.index(), item.write().id(), failure);
            }
        }
        return piped;
    }

    private static Item changed(Item item, Pipelines.Output output, boolean last) {
        Incoming document = output.document();
        if (document == null) {
            throw requireNonNull(output.failure());
        }
        if (last && !document.index().equals(item.index())) {
            throw Errors.illegalArgument("the final pipeline of [%s] may not change [_index]".formatted(item.index()));
        }
        return (output.rerouted() ? item.withoutPipeline() : item).with(document);
    }
}
