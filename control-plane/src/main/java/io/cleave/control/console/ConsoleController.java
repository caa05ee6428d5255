package io.cleave.control.console;

import io.cleave.control.leader.Leader;
import io.cleave.control.leader.Tenure;
import io.cleave.control.membership.Membership;
import io.cleave.control.placement.ShardNumbers;
import io.cleave.control.placement.Usage;
import io.cleave.control.state.ClusterState;
import io.cleave.model.control.CoreReport;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Node;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.ByteSize;
import io.cleave.ui.CoresPage;
import io.cleave.ui.CoresPage.CoreRow;
import io.cleave.ui.CoresPage.NodeCard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.servlet.ModelAndView;

/** Fills the console's pages from the published state. */
@Controller
final class ConsoleController {
    /** Keeps the page of a large cluster within what a browser can show. */
    private static final int ROWS_PER_PAGE = 5000;

    private final Leader leader;

    ConsoleController(Leader leader) {
        this.leader = leader;
    }

    @GetMapping("/")
    ModelAndView cores() {
        Tenure tenure = leader.tenure();
        ClusterState state = tenure.published().state();
        Topology topology = state.topology();
        Map<String, List<CoreRow>> rows = rowsByNode(topology, tenure.membership());
        List<NodeCard> cards = new ArrayList<>();
        for (Node node : topology.nodes().values()) {
            Usage.Disk disk = tenure.membership().disk(node.name());
            cards.add(new NodeCard(
                    node.name(),
                    node.host() + ":" + node.httpPort(),
                    node.zone(),
                    node.live(),
                    disk == null ? "" : ByteSize.format(disk.freeBytes()),
                    state.load().cores(node.name()),
                    rows.getOrDefault(node.name(), List.of())));
        }
        return new ModelAndView(
                CoresPage.TEMPLATE,
                "page",
                new CoresPage(topology.version(), topology.collections().size(), cards));
    }

    @ExceptionHandler
    ModelAndView unavailable(CleaveException failure) {
        return new ModelAndView(
                CoresPage.TEMPLATE,
                Map.of("problem", "Nothing can be shown: " + failure.reason() + "."),
                HttpStatus.valueOf(failure.code().status()));
    }

    private static Map<String, List<CoreRow>> rowsByNode(Topology topology, Membership membership) {
        int rowsPerNode = ROWS_PER_PAGE / Math.max(1, topology.nodes().size());
        Map<String, List<CoreRow>> byNode = new HashMap<>();
        for (String id : topology.collectionIds().values()) {
            DocumentCollection collection = topology.collection(id);
            collection
                    .shards()
                    .forEach(shard -> shard.copies().forEach(node -> {
                        List<CoreRow> rows = byNode.computeIfAbsent(node, _ -> new ArrayList<>());
                        if (rows.size() < rowsPerNode) {
                            CoreReport report =
                                    topology.isLive(node) ? membership.report(node, collection.coreOf(shard)) : null;
                            rows.add(row(collection, shard, node, report));
                        }
                    }));
        }
        return byNode;
    }

    private static CoreRow row(DocumentCollection collection, Shard shard, String node, @Nullable CoreReport report) {
        String status = report == null ? "unknown" : status(shard, node, report);
        return new CoreRow(
                collection.name(),
                ShardNumbers.of(collection, shard.id()).stream()
                        .mapToObj(Integer::toString)
                        .findFirst()
                        .orElse("–"),
                shard.range().toString(),
                node.equals(shard.primary()),
                status,
                status.equals("active"),
                report == null
                        ? ""
                        : String.format(Locale.ROOT, "%,d", report.size().documents()),
                report == null ? "" : ByteSize.format(report.size().bytes()));
    }

    private static String status(Shard shard, String node, CoreReport report) {
        if (report.phase() == CoreReport.Phase.FAILED) {
            return "failed";
        }
        if (shard.state() != Shard.State.ACTIVE) {
            return shard.state().name().toLowerCase(Locale.ROOT);
        }
        if (!shard.inSync().contains(node) || report.phase() == CoreReport.Phase.STARTING) {
            return "recovering";
        }
        return report.size().settling() ? "settling" : "active";
    }
}
