package io.cleave.control.console;

import io.cleave.control.leader.Leader;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.Topology;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The forms on a collection's page that change it in place. */
@Controller
final class CollectionChanges {
    private static final String POLICY = "index.lifecycle.name";

    private static final Map<String, String> LABELS = Map.of(
            "number_of_shards", "Shards", "number_of_replicas", "Replicas", "size_cap", "Largest size of a shard");

    private final Leader leader;
    private final DataApi data;
    private final Confirmation confirmation;

    CollectionChanges(Leader leader, DataApi data, Confirmation confirmation) {
        this.leader = leader;
        this.data = data;
        this.confirmation = confirmation;
    }

    /** Sends only what differs, since some settings need more rights than others. */
    @PostMapping("/collections/change")
    String change(
            @RequestParam String name,
            @RequestParam String replicas,
            @RequestParam String cap,
            @RequestParam String policy,
            RedirectAttributes next) {
        Definition old = ClusterSnapshot.of(leader).collection(name).definition();
        Map<String, @Nullable String> change = new HashMap<>(Map.of("index.number_of_replicas", replicas));
        Map.of("index.size_cap", cap.strip(), POLICY, policy).forEach((setting, value) -> {
            if (!value.equals(old.settings().getOrDefault(setting, ""))) {
                change.put(setting, value.isEmpty() ? null : value);
            }
        });
        if (change.get(POLICY) != null) {
            confirmation.require(
                    "Put %s under the policy %s?".formatted(name, policy),
                    "Its age counts already. If the policy deletes collections of that age, it deletes this one at once.",
                    "Apply the policy");
        }
        inOwnWords(() -> data.call("PUT", "/%s/_settings".formatted(DataApi.name(name)), change));
        return done(next, name, "Saved the settings");
    }

    @PostMapping("/collections/add-field")
    String addField(
            @RequestParam String name, @RequestParam String field, @RequestParam String type, RedirectAttributes next) {
        data.call(
                "PUT",
                "/%s/_mapping".formatted(DataApi.name(name)),
                Map.of("properties", Map.of(field.strip(), Map.of("type", type))));
        return done(next, name, "Added the field " + field);
    }

    @PostMapping("/collections/add-alias")
    String addAlias(@RequestParam String name, @RequestParam String alias, RedirectAttributes next) {
        Topology topology = ClusterSnapshot.of(leader).topology();
        if (topology.published().stream()
                .anyMatch(collection -> collection.definition().aliases().containsKey(alias))) {
            confirmation.require(
                    "The alias %s exists. Add it all the same?".formatted(alias),
                    "Searches through it will find all the documents of %s, with no filter. Writes through it may be refused."
                            .formatted(name),
                    "Add");
        }
        data.call("PUT", aliasPath(name, alias), null);
        return done(next, name, "Added the alias " + alias);
    }

    @PostMapping("/collections/remove-alias")
    String removeAlias(@RequestParam String name, @RequestParam String alias, RedirectAttributes next) {
        confirmation.require(
                "Remove the alias %s?".formatted(alias),
                "Programs that use that name no longer reach %s.".formatted(name),
                "Remove");
        data.call("DELETE", aliasPath(name, alias), null);
        return done(next, name, "Removed the alias " + alias);
    }

    /** A refusal of the call names the form's fields, and not the settings behind them. */
    static void inOwnWords(Runnable call) {
        try {
            call.run();
        } catch (CleaveException refusal) {
            String reason = refusal.reason();
            for (Map.Entry<String, String> label : LABELS.entrySet()) {
                reason = reason.replaceAll(
                        "(setting )?\\[?(index\\.)?%s]?".formatted(label.getKey()), "“%s”".formatted(label.getValue()));
            }
            throw new CleaveException(refusal.code(), reason);
        }
    }

    private static String aliasPath(String name, String alias) {
        return "/%s/_alias/%s".formatted(DataApi.name(name), DataApi.name(alias));
    }

    private static String done(RedirectAttributes next, String name, String notice) {
        next.addAttribute("name", name);
        return EveryPage.done(next, notice, "/collections/show");
    }
}
