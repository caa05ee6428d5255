package io.cleave.control.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.control.decision.Editor;
import io.cleave.control.leader.ActiveLeader;
import io.cleave.control.leader.Leader;
import io.cleave.control.leader.Published;
import io.cleave.control.placement.MovePlanner;
import io.cleave.control.placement.PlanInput;
import io.cleave.control.rebalance.Remaps;
import io.cleave.control.state.ClusterState;
import io.cleave.model.control.ControlProtocol;
import io.cleave.model.control.ControlProtocol.Committed;
import io.cleave.model.control.ControlProtocol.Edits;
import io.cleave.model.control.ControlProtocol.Explanation;
import io.cleave.model.control.ControlProtocol.Failure;
import io.cleave.model.control.ControlProtocol.Receipt;
import io.cleave.model.control.ControlProtocol.Report;
import io.cleave.model.control.ControlProtocol.Update;
import io.cleave.model.control.ControlProtocol.Watch;
import io.cleave.model.control.CopyRequest;
import io.cleave.model.control.RemapRequest;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.load.LoadReport;
import io.cleave.model.topology.CoreId;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Levels;
import io.cleave.model.topology.Shard;
import io.cleave.model.topology.Topology;
import io.cleave.model.topology.TopologyChange;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.http.ResponseEntity;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.http.converter.HttpMessageNotWritableException;
import org.springframework.transaction.TransactionException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** Serves {@link ControlProtocol}. */
@RestController
final class NodeController {
    private static final Logger log = LoggerFactory.getLogger(NodeController.class);

    private final Leader leader;

    NodeController(Leader leader) {
        this.leader = leader;
    }

    @ModelAttribute
    void requireLevel(@RequestHeader(name = ControlProtocol.LEVELS_HEADER, defaultValue = "") String levels) {
        Levels.parse(levels, "this node")
                .requireLevelOf(leader.activeLeader().published().topology(), "this node");
    }

    @PostMapping(ControlProtocol.WATCH_PATH)
    Update watch(@RequestBody Watch watch, @RequestHeader(ControlProtocol.NODE_HEADER) String node) {
        ActiveLeader activeLeader = leader.activeLeader();
        Published published = activeLeader.published();
        activeLeader.lineage().requireAncestor(watch, published);
        activeLeader.spread().note(URLDecoder.decode(node, UTF_8), watch.version());
        long deadline = System.nanoTime() + ControlProtocol.WATCH_WAIT.toNanos();
        // A new state need not have a new topology: it may differ in its operations alone.
        while (published.topology().version() == watch.version()
                && System.nanoTime() < deadline
                && leader.activeLeader().equals(activeLeader)) {
            published.awaitNext(Duration.ofNanos(deadline - System.nanoTime()));
            published = activeLeader.published();
        }
        List<TopologyChange> changes = published
                .changes()
                .between(watch.version(), published.topology().version());
        return changes != null ? new Update(null, changes) : new Update(published.topology(), List.of());
    }

    @PostMapping(ControlProtocol.REPORT_PATH)
    Receipt report(@RequestBody Report report) {
        ActiveLeader activeLeader = leader.activeLeader();
        Published published = activeLeader.published();
        activeLeader.lineage().requireAncestor(report.topology(), published);
        return activeLeader.membership().accept(report, published.topology());
    }

    @PostMapping(ControlProtocol.EDIT_PATH)
    Committed edit(@RequestBody Edits edits) {
        ActiveLeader activeLeader = leader.activeLeader();
        activeLeader.lineage().requireAncestor(edits.topology(), activeLeader.published());

        activeLeader.decideOnce(edits.id(), edits.topology().version(), draft -> {
            Topology before = draft.topology();
            edits.edits().forEach(new Editor(draft, activeLeader.membership())::apply);
            activeLeader.catalogLimit().check(before, draft.topology());
        });
        return new Committed(activeLeader.published().topology().version());
    }

    @PostMapping(RemapRequest.PATH)
    RemapRequest.Reply remap(@RequestBody RemapRequest request) {
        return Remaps.serve(leader.activeLeader(), request);
    }

    @PostMapping(CopyRequest.PATH)
    boolean copy(@RequestBody CopyRequest request) {
        return Copies.make(leader.activeLeader(), request);
    }

    @PostMapping(LoadReport.PATH)
    boolean load(@RequestBody LoadReport report) {
        leader.activeLeader().membership().loads().add(report);
        return true;
    }

    @PostMapping(ControlProtocol.OFFER_PATH)
    boolean offer(@RequestBody ControlProtocol.Offer offer) {
        leader.activeLeader().lineage().keep(offer);
        return true;
    }

    @PostMapping(ControlProtocol.EXPLAIN_PATH)
    Explanation explain(@RequestBody CoreId core) {
        ActiveLeader activeLeader = leader.activeLeader();
        ClusterState state = activeLeader.published().state();
        DocumentCollection collection = state.topology().collection(core.collectionId());
        Shard shard = collection.shard(core.shard());
        if (shard == null) {
            throw new CleaveException(ErrorCode.RESOURCE_NOT_FOUND, "a reshard has just replaced shard " + core);
        }
        return new Explanation(
                new MovePlanner(new PlanInput(state.topology(), state.load(), activeLeader.membership()), collection)
                        .explain(shard));
    }

    @ExceptionHandler
    ResponseEntity<Failure> failure(RuntimeException thrown) {
        CleaveException failure = switch (thrown) {
            case HttpMessageNotReadableException unreadable ->
                new CleaveException(ErrorCode.PARSING, String.valueOf(unreadable.getMessage()));
            case HttpMessageNotWritableException _ ->
                new CleaveException(ErrorCode.NODE_NOT_CONNECTED, "the node has hung up");
            case DataAccessException _, TransactionException _ ->
                new CleaveException(ErrorCode.CONTROL_PLANE_UNAVAILABLE, "this control plane cannot use its database");
            default -> CleaveException.of(thrown);
        };
        if (failure.code() == ErrorCode.INTERNAL) {
            log.error("a node's call failed", failure);
        }
        return ResponseEntity.status(failure.code().status()).body(new Failure(failure.code(), failure.reason()));
    }
}
