package io.cleave.control.rebalance;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.cleave.control.decision.Roster;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Serves {@code /admin/collections}. */
@RestController
final class RebalanceController {
    private static final Logger log = LoggerFactory.getLogger(RebalanceController.class);
    private static final JsonMapper JSON = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .build();

    private enum Action {
        REBALANCE,
        MOVEREPLICA,
        CANCEL,
        UNDRAIN,
        DELETENODE,
        ACCEPTLOSS,
        ADOPT,
        REQUESTSTATUS,
        OPERATIONS,
        CLUSTERSTATUS,
        LIST
    }

    private final Submissions submissions;
    private final Queries queries;
    private final Recoveries recoveries;

    RebalanceController(Submissions submissions, Queries queries, Recoveries recoveries) {
        this.recoveries = recoveries;
        this.submissions = submissions;
        this.queries = queries;
    }

    @RequestMapping(path = {"/admin/collections", "/solr/admin/collections"})
    ResponseEntity<byte[]> serve(HttpServletRequest request) {
        long started = System.nanoTime();
        Answer answer = answer(request);
        Map<String, Object> body = new LinkedHashMap<>();
        body.put(
                "responseHeader",
                new Header(
                        answer.status() == 200 ? 0 : answer.status(),
                        Duration.ofNanos(System.nanoTime() - started).toMillis()));
        body.putAll(answer.fields());
        return ResponseEntity.status(answer.status())
                .contentType(MediaType.APPLICATION_JSON)
                .body(JSON.writeValueAsBytes(body));
    }

    record Header(int status, @JsonProperty("QTime") long millis) {}

    private Answer answer(HttpServletRequest request) {
        if (!Set.of("GET", "POST").contains(request.getMethod())) {
            return Answer.error(HttpStatus.METHOD_NOT_ALLOWED.value(), "use GET or POST, not " + request.getMethod());
        }
        try {
            Parameters parameters = new Parameters(request.getParameterMap());
            // Solr's clients name the format of the answer, and there is only this one.
            var _ = parameters.choice("wt", List.of("json"));
            return switch (parameters.requiredChoice("action", Action.class)) {
                case REBALANCE -> submissions.submit(new Requests(parameters).rebalance(), parameters);
                case MOVEREPLICA -> submissions.submit(new Requests(parameters).moveReplica(), parameters);
                case CANCEL -> submissions.cancel(parameters);
                case UNDRAIN -> submissions.onNode(parameters, Roster::putBack);
                case DELETENODE -> submissions.onNode(parameters, Roster::remove);
                case ACCEPTLOSS -> recoveries.acceptLoss(parameters);
                case ADOPT -> recoveries.adopt(parameters);
                case REQUESTSTATUS -> queries.requestStatus(parameters);
                case OPERATIONS -> queries.operations(parameters);
                case CLUSTERSTATUS -> queries.clusterStatus(parameters);
                case LIST -> queries.list(parameters);
            };
        } catch (CleaveException failure) {
            if (failure.code() == ErrorCode.INTERNAL) {
                log.error("a request failed", failure);
            }
            return Answer.error(failure.code().status(), failure.reason());
        }
    }
}
