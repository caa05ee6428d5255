package io.cleave.control.rebalance;

import io.cleave.control.decision.NodeRoster;
import io.cleave.model.access.Audit;
import io.cleave.model.access.Identity;
import io.cleave.model.access.Privilege;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** The Rebalance API apart from HTTP, so that the console makes the very calls that {@code curl} does. */
@Component
public final class RebalanceApi {
    static final JsonMapper JSON = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .build();

    enum Action {
        REBALANCE(Privilege.ADMINISTER),
        MOVEREPLICA(Privilege.ADMINISTER),
        ROLLBACK(Privilege.ADMINISTER),
        CANCEL(Privilege.ADMINISTER),
        UNDRAIN(Privilege.ADMINISTER),
        DELETENODE(Privilege.ADMINISTER),
        ACCEPTLOSS(Privilege.ADMINISTER),
        ADOPT(Privilege.ADMINISTER),
        FINALIZE_UPGRADE(Privilege.ADMINISTER),
        REQUESTSTATUS(Privilege.MONITOR),
        OPERATIONS(Privilege.MONITOR),
        CLUSTERSTATUS(Privilege.MONITOR),
        LOADSTATUS(Privilege.MONITOR),
        LIST(Privilege.MONITOR);

        private final Privilege needs;

        Action(Privilege needs) {
            this.needs = needs;
        }
    }

    private final Submissions submissions;
    private final Queries queries;

    private final Recoveries recoveries;
    private final Audit audit;
    private final HttpServletRequest request;

    RebalanceApi(
            Submissions submissions, Queries queries, Recoveries recoveries, Audit audit, HttpServletRequest request) {
        this.audit = audit;
        this.request = request;
        this.recoveries = recoveries;
        this.submissions = submissions;
        this.queries = queries;
    }

    /** The JSON of the answer, or a refusal thrown. */
    public JsonNode call(Identity caller, Map<String, String> parameters) {
        Map<String, String[]> sent = new HashMap<>();
        parameters.forEach((name, value) -> sent.put(name, new String[] {value}));
        return JSON.valueToTree(answer(caller, new Parameters(sent)).fields());
    }

    Answer answer(Identity caller, Parameters parameters) {
        // Solr's clients name the format of the answer, and there is only this one.
        var _ = parameters.choice("wt", List.of("json"));
        Action action = parameters.requiredChoice("action", Action.class);
        if (!caller.rights().has(action.needs)) {
            throw caller.lacks(action.needs, null);
        }
        if (action.needs != Privilege.ADMINISTER || parameters.isDryRun()) {
            return perform(action, caller, parameters);
        }
        int status = ErrorCode.INTERNAL.status();
        try {
            Answer answer = perform(action, caller, parameters);
            status = HttpStatus.OK.value();
            return answer;
        } catch (CleaveException refusal) {
            status = refusal.code().status();
            throw refusal;
        } finally {
            audit.changed(caller.label(), request.getRemoteAddr(), parameters.toString(), status);
        }
    }

    private Answer perform(Action action, Identity caller, Parameters parameters) {
        boolean administers = caller.rights().has(Privilege.ADMINISTER);
        return switch (action) {
            case REBALANCE -> submissions.submit(new Requests(parameters).rebalance(), parameters, caller.label());
            case MOVEREPLICA -> submissions.submit(new Requests(parameters).moveReplica(), parameters, caller.label());
            case ROLLBACK -> submissions.rollBack(parameters, caller.label());
            case CANCEL -> submissions.cancel(parameters);
            case UNDRAIN -> submissions.onNode(parameters, NodeRoster::putBack);
            case DELETENODE -> submissions.onNode(parameters, NodeRoster::remove);
            case ACCEPTLOSS -> recoveries.acceptLoss(parameters);
            case ADOPT -> recoveries.adopt(parameters);
            case FINALIZE_UPGRADE -> submissions.finalizeUpgrade(parameters);
            case REQUESTSTATUS -> queries.requestStatus(parameters, administers);
            case OPERATIONS -> queries.operations(parameters, administers);
            case CLUSTERSTATUS -> queries.clusterStatus(parameters);
            case LOADSTATUS -> queries.loadStatus(parameters);
            case LIST -> queries.list(parameters);
        };
    }
}
