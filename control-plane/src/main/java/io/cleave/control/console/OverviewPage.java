package io.cleave.control.console;

import io.cleave.control.access.Callers;
import io.cleave.control.config.SignOnSettings;
import io.cleave.control.leader.Leader;
import io.cleave.control.observing.Trends;
import io.cleave.model.access.Privilege;
import io.cleave.model.access.Rights;
import io.cleave.model.control.Activity;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Health;
import io.cleave.model.topology.Topology;
import io.cleave.ui.Chart;
import io.cleave.ui.NodeRow;
import io.cleave.ui.Slice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** The login, and the page that says whether the cluster is well. */
@Controller
final class OverviewPage {
    private static final int REASONS = 5;

    private final Leader leader;
    private final Calls calls;
    private final Trends trends;
    private final SignOnSettings signOn;

    OverviewPage(Leader leader, Calls calls, Trends trends, SignOnSettings signOn) {
        this.leader = leader;
        this.calls = calls;
        this.trends = trends;
        this.signOn = signOn;
    }

    @GetMapping("/login")
    String logIn(Model model) {
        model.addAttribute("signOn", signOn.isOffered());
        return "login";
    }

    @GetMapping("/")
    String overview(
            @RequestParam(defaultValue = "") String collection,
            @RequestParam(defaultValue = "") String node,
            @RequestParam(defaultValue = "0") int from,
            Model model) {
        Rights rights = Callers.current().rights();
        if (!rights.has(Privilege.MONITOR)) {
            return "redirect:"
                    + (rights.has(Privilege.READ) ? "/search" : rights.has(Privilege.WRITE) ? "/upload" : "/account");
        }
        ClusterSnapshot scene = ClusterSnapshot.of(leader);
        Topology topology = scene.topology();
        List<DocumentCollection> collections = topology.published();
        List<NodeRow> nodes = scene.nodes("");
        List<String> reasons = new ArrayList<>();
        leader.activeLeader().lineage().doubt().ifPresent(doubt -> reasons.add(doubt.reason()));
        nodes.stream()
                .filter(each -> !each.live() || each.shortOfDisk())
                .limit(REASONS / 2)
                .forEach(each ->
                        reasons.add(each.name() + (each.live() ? " is past the high disk watermark" : " is down")));
        reasons.addAll(Health.reasons(topology, collections));
        model.addAttribute("health", Health.of(topology, collections))
                .addAttribute("reasons", Slice.of(reasons, 0, REASONS))
                .addAttribute("nodes", nodes.size())
                .addAttribute("liveNodes", nodes.stream().filter(NodeRow::live).count())
                .addAttribute("collections", collections.size())
                .addAttribute("running", calls.operations("running", 3))
                .addAttribute(
                        "minutes",
                        Math.max(1, trends.of(Trends.Sample::searches).length * Activity.INTERVAL.toSeconds() / 60))
                .addAttribute("grid", Grids.of(scene, collection, node, from))
                .addAttribute(
                        "charts",
                        List.of(
                                chart("Searches", "/s", Trends.Sample::searches, 1),
                                chart("Documents written", "/s", Trends.Sample::documents, 1),
                                chart("Search latency, p95", " ms", Trends.Sample::latencyMillis, 1),
                                chart("Fullest disk", "%", Trends.Sample::diskPercent, 100)));
        return "overview";
    }

    private Chart chart(String title, String unit, ToDoubleFunction<Trends.Sample> measure, double leastTop) {
        double[] values = trends.of(measure);
        return Chart.of(title, unit, values, Math.max(values.length, Trends.SAMPLES / 15), leastTop);
    }
}
