package io.cleave.node.coordination.documents;

import static java.util.Objects.requireNonNull;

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
        List<Item> piped = pass(items, outcomes, IndexSettings.DEFAULT_PIPELINE, settingsOf, deadline);
        return pass(piped, outcomes, IndexSettings.FINAL_PIPELINE, settingsOf, deadline);
    }

    private List<Item> pass(
            List<Item> items,
            ItemResult[] outcomes,
            String setting,
            Function<String, Map<String, Object>> settingsOf,
            Deadline deadline) {
        boolean last = setting.equals(IndexSettings.FINAL_PIPELINE);
        List<Integer> positions = new ArrayList<>();
        List<Pipelines.Input> inputs = new ArrayList<>();
        String index = null;
        Object usual = null;
        for (int position = 0; position < items.size(); position++) {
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
                piped.set(position, changed(item, outputs.next(), last));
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
        return item.with(document);
    }
}
