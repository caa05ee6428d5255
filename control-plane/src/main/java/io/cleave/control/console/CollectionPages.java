package io.cleave.control.console;

import static java.util.Objects.requireNonNull;

import io.cleave.control.access.Callers;
import io.cleave.control.leader.Leader;
import io.cleave.control.placement.MovePlanner;
import io.cleave.control.placement.PlanInput;
import io.cleave.control.placement.Policy;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.model.access.Privilege;
import io.cleave.model.access.Rights;
import io.cleave.model.definition.Definition;
import io.cleave.model.lifecycle.StoredPolicy;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Shard;
import io.cleave.ui.CollectionRow;
import io.cleave.ui.CoreRow;
import io.cleave.ui.Picture;
import io.cleave.ui.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The list of collections, one collection, and why one of its shards lacks a copy. */
@Controller
final class CollectionPages {
    private static final int ROWS = 50;

    private final Leader leader;
    private final DataApi data;
    private final Confirmation confirmation;

    CollectionPages(Leader leader, DataApi data, Confirmation confirmation) {
        this.confirmation = confirmation;
        this.leader = leader;
        this.data = data;
    }

    @GetMapping("/collections")
    String list(
            @RequestParam(defaultValue = "") String filter, @RequestParam(defaultValue = "0") int from, Model model) {
        ClusterSnapshot scene = ClusterSnapshot.of(leader);
        model.addAttribute(
                "collections", Slice.of(scene.collections(filter), from, ROWS).map(scene::row));
        return "collections";
    }

    @GetMapping("/collections/show")
    String show(@RequestParam String name, @RequestParam(defaultValue = "0") int from, Model model) {
        ClusterSnapshot scene = ClusterSnapshot.of(leader);
        DocumentCollection collection = scene.collection(name);
        Map<Boolean, List<CoreRow>> byOwning =
                scene.cores(collection).stream().collect(Collectors.partitioningBy(core -> core.shard() >= 0));
        List<CoreRow> owners = requireNonNull(byOwning.get(true));
        Definition definition = collection.definition();
        Rights rights = Callers.current().rights();
        CollectionRow row = scene.row(scene.rank(collection));
        boolean readable = rights.has(Privilege.READ, name) && !collection.isClosed();
        if (readable && row.hasNested() && row.health().status() != Health.Colour.RED) {
            model.addAttribute(
                    "whole",
                    data.call("GET", "/%s/_count".formatted(DataApi.name(name)), null)
                            .path("count")
                            .asLong());
        }
        model.addAttribute("collection", row)
                .addAttribute("readable", readable)
                .addAttribute("manageable", rights.has(Privilege.MANAGE, name))
                .addAttribute(
                        "policies", StoredPolicy.ENTRIES.all(scene.topology()).keySet())
                .addAttribute("reasons", Slice.of(Health.reasons(scene.topology(), List.of(collection)), 0, 5))
                .addAttribute(
                        "incomplete",
                        IntStream.range(0, collection.owners().size())
                                .filter(number -> Health.of(
                                                        scene.topology(),
                                                        collection,
                                                        collection.owners().get(number))
                                                .status()
                                        != Health.Colour.GREEN)
                                .limit(20)
                                .boxed()
                                .toList())
                .addAttribute("picture", Picture.of(owners, List.of()))
                .addAttribute("others", Picture.of(requireNonNull(byOwning.get(false)), List.of()))
                .addAttribute("cores", Slice.of(owners, from, ROWS))
                .addAttribute("mapping", DataApi.pretty(definition.mapping()))
                .addAttribute("settings", definition.settings())
                .addAttribute("aliases", definition.aliases());
        return "collection";
    }

    @GetMapping("/collections/explain")
    String explain(@RequestParam String name, @RequestParam int shard, Model model) {
        ClusterSnapshot scene = ClusterSnapshot.of(leader);
        DocumentCollection collection = scene.collection(name);
        Shard wanted = ShardNumbers.shard(collection, Math.max(0, shard));
        var verdicts = new MovePlanner(
                        new PlanInput(scene.topology(), scene.state().load(), scene.membership()), collection)
                .explain(wanted);
        model.addAttribute("health", Health.of(scene.topology(), collection, wanted))
                .addAttribute(
                        "cores",
                        scene.cores(collection).stream()
                                .filter(core -> core.shard() == shard)
                                .toList())
                .addAttribute(
                        "delay",
                        Policy.of(collection.definition()).repairDelay().toSeconds())
                .addAttribute("anyMay", verdicts.containsValue(List.of()))
                .addAttribute("verdicts", verdicts);
        return "explain";
    }

    @PostMapping("/collections/create")
    String create(
            @RequestParam String name,
            @RequestParam String shards,
            @RequestParam String replicas,
            @RequestParam String mapping,
            RedirectAttributes next) {
        Map<String, String> settings =
                new HashMap<>(Map.of("number_of_shards", shards, "number_of_replicas", replicas));
        settings.values().removeIf(String::isBlank);
        CollectionChanges.inOwnWords(() -> data.call(
                "PUT",
                "/" + DataApi.name(name),
                Map.of("settings", settings, "mappings", DataApi.parse("mapping", mapping))));
        next.addAttribute("name", name);
        return EveryPage.done(next, "Created " + name, "/collections/show");
    }

    @PostMapping("/collections/delete")
    String delete(@RequestParam String name, RedirectAttributes next) {
        confirmation.requireName(
                name,
                "Delete %s?".formatted(name),
                "Its documents are deleted from every node. Only a backup can bring them back.",
                "Delete");
        data.call("DELETE", "/" + DataApi.name(name), null);
        return EveryPage.done(next, "Deleted " + name, "/collections");
    }
}
