package io.cleave.control.console;

import io.cleave.control.leader.Leader;
import io.cleave.control.placement.ClusterSettings;
import io.cleave.control.placement.Policy;
import io.cleave.control.placement.Refusal;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.ui.CoreRow;
import io.cleave.ui.OperationRow;
import io.cleave.ui.Picture;
import io.cleave.ui.Slice;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The history of operations, the progress of one, and the autopilot that starts its own. */
@Controller
final class OperationPages {
    private static final int ROWS = 50;
    private static final int KEPT = 1000;

    private final Leader leader;
    private final Calls calls;
    private final DataApi data;
    private final Confirmation confirmation;

    OperationPages(Leader leader, Calls calls, DataApi data, Confirmation confirmation) {
        this.confirmation = confirmation;
        this.leader = leader;
        this.calls = calls;
        this.data = data;
    }

    @GetMapping("/operations")
    String history(
            @RequestParam(defaultValue = "") String state, @RequestParam(defaultValue = "0") int from, Model model) {
        model.addAttribute("operations", Slice.of(calls.operations(state, KEPT), from, ROWS));
        return "operations";
    }

    @GetMapping("/operations/show")
    String show(@RequestParam String id, Model model) {
        OperationRow operation = calls.operation(id);
        model.addAttribute("operation", operation);
        ClusterSnapshot scene = ClusterSnapshot.of(leader);
        DocumentCollection only = operation.tasks().size() == 1
                ? scene.topology().named(operation.tasks().getFirst().collection())
                : null;
        if (only != null) {
            List<CoreRow> cores = scene.cores(only);
            model.addAttribute(
                            "picture",
                            Picture.of(
                                    cores.stream()
                                            .filter(core -> core.shard() >= 0)
                                            .toList(),
                                    List.of()))
                    .addAttribute(
                            "others",
                            Picture.of(
                                    cores.stream()
                                            .filter(core -> core.shard() < 0)
                                            .toList(),
                                    List.of()));
        }
        return "operation";
    }

    @PostMapping("/operations/cancel")
    String cancel(@RequestParam String id, RedirectAttributes next) {
        confirmation.require(
                "Cancel this operation?",
                "What it is still building is dropped. Moves that have finished stay.",
                "Cancel the operation");
        calls.call(Map.of("action", "CANCEL", "requestid", id));
        next.addAttribute("id", id);
        return "redirect:/operations/show";
    }

    @GetMapping("/autopilot")
    String autopilot(Model model) {
        Topology topology = leader.activeLeader().published().topology();
        ClusterSettings settings = ClusterSettings.of(topology);
        model.addAttribute("on", settings.autopilot())
                .addAttribute("notes", leader.activeLeader().autopilotNotes())
                .addAttribute("fillsNewNodes", settings.rebalancesOnJoin())
                .addAttribute(
                        "capped",
                        topology.published().stream()
                                .filter(collection -> Policy.of(collection.definition())
                                        .sizeCap()
                                        .isPresent())
                                .count())
                .addAttribute(
                        "operations",
                        Slice.of(
                                calls.operations("", KEPT).stream()
                                        .filter(operation -> operation.requester() == null)
                                        .toList(),
                                0,
                                ROWS));
        return "autopilot";
    }

    @PostMapping("/autopilot")
    String steer(@RequestParam boolean on, RedirectAttributes next) {
        data.putClusterSettings(Map.of("cluster.autopilot.enabled", on));
        boolean acts =
                ClusterSettings.of(leader.activeLeader().published().topology()).autopilot();
        if (acts != on) {
            throw Refusal.of(
                    "the setting is stored, but a transient one or [cluster.routing.allocation.enable] overrides it");
        }
        return EveryPage.done(next, on ? "The autopilot is on" : "The autopilot is paused", "/autopilot");
    }

    @PostMapping("/autopilot/new-nodes")
    String fillNewNodes(@RequestParam boolean on, RedirectAttributes next) {
        data.putClusterSettings(Map.of("cluster.routing.rebalance.enable", on ? "all" : "none"));
        return EveryPage.done(
                next, on ? "New nodes will be given cores" : "New nodes will be left empty", "/autopilot");
    }
}
