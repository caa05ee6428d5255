package io.cleave.control.console;

import io.cleave.control.leader.Leader;
import io.cleave.control.placement.AllocationStrategy;
import io.cleave.control.placement.Refusal;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.ui.RebalanceForm;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;
import org.springframework.web.servlet.support.ServletUriComponentsBuilder;

/** Each Rebalance call as a form. A GET previews it, and the preview holds the POST that runs it. */
@Controller
final class RebalancePages {
    /** A browser filters a list of suggestions itself, but not one of any length. */
    private static final int SUGGESTIONS = 500;

    private final Leader leader;
    private final Calls calls;
    private final Confirmation confirmation;

    RebalancePages(Leader leader, Calls calls, Confirmation confirmation) {
        this.confirmation = confirmation;
        this.leader = leader;
        this.calls = calls;
    }

    @GetMapping("/rebalance/{path}")
    String show(@PathVariable String path, @RequestParam Map<String, String> given, Model model) {
        RebalanceForm form = form(path);
        Topology topology = leader.activeLeader().published().topology();
        model.addAttribute("form", form)
                .addAttribute("forms", RebalanceForm.values())
                .addAttribute(
                        "collectionNames",
                        topology.collectionIds().keySet().stream()
                                .limit(SUGGESTIONS)
                                .toList())
                .addAttribute(
                        "nodeNames",
                        topology.nodes().keySet().stream().limit(SUGGESTIONS).toList())
                .addAttribute(
                        "strategies",
                        Stream.of(AllocationStrategy.values())
                                .map(AllocationStrategy::label)
                                .toList());
        if (given.containsKey("preview")) {
            try {
                Map<String, String> call = form.call(given);
                String url = ServletUriComponentsBuilder.fromCurrentContextPath()
                        .path("/admin/collections")
                        .toUriString();
                model.addAttribute("plan", form.plans() ? calls.preview(call) : null)
                        .addAttribute("curl", RebalanceForm.curl(url, call))
                        // Made now, so that a second click on Run starts nothing new.
                        .addAttribute("id", UUID.randomUUID().toString());
            } catch (CleaveException refusal) {
                model.addAttribute("refusal", refusal.reason());
            }
        }
        return "rebalance";
    }

    @PostMapping("/rebalance/{path}")
    String run(@PathVariable String path, @RequestParam Map<String, String> given, RedirectAttributes next) {
        RebalanceForm form = form(path);
        Map<String, String> call = form.call(given);
        if (!form.plans()) {
            confirmation.require(form.title() + "?", form.summary(), "Run");
            calls.call(call);
            return EveryPage.done(next, form.title() + ": done", "/");
        }
        if (!call.getOrDefault("replace", "false").equals("false")) {
            confirmation.require(
                    "Replace %s?".formatted(call.get("dest_collection")),
                    "The collection of that name is replaced, and the one that it had replaced is deleted.",
                    "Run");
        }
        String id = given.getOrDefault("id", "");
        if (given.containsKey("plan")
                && !calls.exists(id)
                && !calls.preview(call).fingerprint().equals(given.get("plan"))) {
            throw Refusal.of(
                    "the cluster has changed since the preview, so nothing was run. This is the plan as it is now.");
        }
        call.put("async", id);
        if (!given.getOrDefault("reason", "").isBlank()) {
            call.put("reason", given.get("reason"));
        }
        next.addAttribute("id", calls.call(call).required("requestid").asString());
        return "redirect:/operations/show";
    }

    private static RebalanceForm form(String path) {
        return Stream.of(RebalanceForm.values())
                .filter(form -> form.path().equals(path))
                .findFirst()
                .orElseThrow(() ->
                        new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "there is no form [%s]".formatted(path)));
    }
}
