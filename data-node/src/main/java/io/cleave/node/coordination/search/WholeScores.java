package io.cleave.node.coordination.search;

import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.run.PartTask;
import io.cleave.engine.search.run.SearchResult;
import io.cleave.engine.search.segment.ScoredTerms;
import io.cleave.engine.search.segment.Statistics;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.catalog.IndexSettings;
import io.cleave.node.coordination.names.Target;
import io.cleave.node.storage.index.Mappings;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/**
 * Has a search score with the term statistics of each whole collection, so that its layout changes no score. A collection that
 * one node searches in one part needs nothing. For the others they come from a cache, or from one more round of requests.
 */
@Component
final class WholeScores {
    /** A collection whose statistics no one part has. {@code seesAll} is whether the search reads every shard of it. */
    private record Divided(Target target, ScoredTerms scored, boolean seesAll) {
        String id() {
            return target.collection().id();
        }

        /** A filter decides which terms a pattern finds. */
        boolean isCacheable() {
            return target.filters().isEmpty() || scored.patterns().isEmpty();
        }
    }

    private final Mappings mappings;
    private final Gather gather;
    private final Counter rounds;
    private final StatisticsCache cache = new StatisticsCache();

    WholeScores(Mappings mappings, Gather gather, MeterRegistry meters) {
        this.mappings = mappings;
        this.gather = gather;
        this.rounds = meters.counter("cleave.search.statistics.rounds");
    }

    /** Runs the search, and again if the cached statistics prove to be out of date. */
    SearchResult search(
            PartTask task,
            SearchRun run,
            List<Target> targets,
            Layout layout,
            BiFunction<PartTask, List<PlacedPart>, SearchResult> search) {
        List<PlacedPart> parts = layout.placeAll();
        List<Divided> divided =
                task.statistics().isEmpty() && task.request().usesScores() ? divided(task, targets, parts) : List.of();
        if (divided.isEmpty()) {
            return search.apply(task, parts);
        }
        Map<String, Statistics> statistics = new HashMap<>();
        Map<String, StatisticsCache.Epoch> assumed = new HashMap<>();
        for (Divided each : divided) {
            StatisticsCache.Epoch epoch = each.isCacheable() ? cache.likely(each.id(), each.seesAll) : null;
            Statistics known = epoch == null ? null : cache.find(each.id(), epoch, each.scored);
            if (epoch != null && known != null) {
                statistics.put(each.id(), known);
                assumed.put(each.id(), epoch);
            }
        }
        while (true) {
            gatherMissing(task, run, divided, layout, statistics);
            SearchResult result = search.apply(task.scoringWith(statistics), parts);
            assumed.entrySet().removeIf(each -> each.getValue().fits(layout.versionsOf(each.getKey())));
            if (assumed.isEmpty() || run.deadline().hasPassed()) {
                return result;
            }
            assumed.forEach(cache::forget);
            statistics.keySet().removeAll(assumed.keySet());
            assumed.clear();
        }
    }

    /** The task for readers that are held, whose statistics no cache has. */
    PartTask onHeld(PartTask task, SearchRun run, Topology topology, List<PlacedPart> parts) {
        if (parts.size() < 2 || !task.statistics().isEmpty() || !task.request().usesScores()) {
            return task;
        }
        List<PlacedPart> divided =
                parts.stream()
                        .collect(Collectors.groupingBy(placed -> placed.part().collectionId()))
                        .entrySet()
                        .stream()
                        .filter(each ->
                                each.getValue().size() > 1 && scoresAsAWhole(topology.collection(each.getKey())))
                        .flatMap(each -> each.getValue().stream())
                        .toList();
        return divided.isEmpty() ? task : task.scoringWith(gather.statistics(task, run, divided, null));
    }

    private List<Divided> divided(PartTask task, List<Target> targets, List<PlacedPart> parts) {
        Map<String, Integer> largestPart = new HashMap<>();
        Map<String, Integer> searched = new HashMap<>();
        for (PlacedPart placed : parts) {
            largestPart.merge(
                    placed.part().collectionId(), placed.part().slots().size(), Math::max);
            searched.merge(placed.part().collectionId(), placed.part().slots().size(), Integer::sum);
        }
        List<Divided> divided = new ArrayList<>();
        for (Target target : targets) {
            DocumentCollection collection = target.collection();
            int shards = collection.owners().size();
            if (largestPart.getOrDefault(collection.id(), shards) < shards && scoresAsAWhole(collection)) {
                QueryContext context = task.contextFor(mappings.of(collection), collection.name());
                ScoredTerms scored = MemoryAccount.temporarily(() -> task.scoredTerms(context));
                if (!scored.isEmpty()) {
                    divided.add(new Divided(target, scored, searched.getOrDefault(collection.id(), 0) == shards));
                }
            }
        }
        return divided;
    }

    private static boolean scoresAsAWhole(DocumentCollection collection) {
        return !"local".equals(collection.definition().settings().get(IndexSettings.SCORING));
    }

    private void gatherMissing(
            PartTask task, SearchRun run, List<Divided> divided, Layout searched, Map<String, Statistics> statistics) {
        List<Divided> missing = new ArrayList<>(divided);
        missing.removeIf(each -> statistics.containsKey(each.id()));
        if (missing.isEmpty()) {
            return;
        }
        rounds.increment();
        // A routed search must not fail for a shard that it does not need.
        Layout whole = searched.ofEveryShard(
                missing.stream().map(Divided::target).toList(),
                !missing.stream().allMatch(Divided::seesAll));
        statistics.putAll(gather.statistics(task, run, whole.placeAll(), whole));
        for (Divided each : missing) {
            Map<Integer, CoreVersion> versions = whole.versionsOf(each.id());
            Statistics gathered = statistics.get(each.id());
            if (gathered != null
                    && each.isCacheable()
                    && versions.size() == each.target.collection().owners().size()) {
                cache.keep(each.id(), versions, each.scored, gathered);
            }
        }
    }
}
