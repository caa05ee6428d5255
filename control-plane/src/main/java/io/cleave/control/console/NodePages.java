package io.cleave.control.console;

import io.cleave.control.leader.Leader;
import io.cleave.ui.Slice;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** The list of nodes, and the calls on one that need no plan. */
@Controller
final class NodePages {
    private final Leader leader;
    private final Calls calls;
    private final Confirmation confirmation;

    NodePages(Leader leader, Calls calls, Confirmation confirmation) {
        this.confirmation = confirmation;
        this.leader = leader;
        this.calls = calls;
    }

    @GetMapping("/nodes")
    String list(
            @RequestParam(defaultValue = "") String filter, @RequestParam(defaultValue = "0") int from, Model model) {
        model.addAttribute("nodes", Slice.of(ClusterSnapshot.of(leader).nodes(filter), from, 50));
        return "nodes";
    }

    @PostMapping("/nodes/undrain")
    String undrain(@RequestParam String node, RedirectAttributes next) {
        calls.call(Map.of("action", "UNDRAIN", "node", node));
        return EveryPage.done(next, node + " takes cores again", "/nodes");
    }

    @PostMapping("/nodes/remove")
    String remove(@RequestParam String node, RedirectAttributes next) {
        confirmation.require(
                "Remove %s?".formatted(node), "The cluster forgets the node and the copies on it.", "Remove");
        calls.call(Map.of("action", "DELETENODE", "node", node));
        return EveryPage.done(next, "Removed " + node, "/nodes");
    }
}
