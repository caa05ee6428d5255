package io.cleave.control.rebalance;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.cleave.control.leader.Leader;
import io.cleave.control.leader.Tenure;
import io.cleave.control.operation.Operation;
import io.cleave.control.state.ClusterState;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
        REQUESTSTATUS,
        CLUSTERSTATUS
    }

    private final Leader leader;
    private final Submissions submissions;

    RebalanceController(Leader leader, Submissions submissions) {
        this.leader = leader;
        this.submissions = submissions;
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
                case REBALANCE -> submissions.submit(Requests.rebalance(parameters), parameters);
                case REQUESTSTATUS -> requestStatus(parameters);
                case CLUSTERSTATUS -> clusterStatus(parameters);
            };
        } catch (CleaveException failure) {
            if (failure.code() == ErrorCode.INTERNAL) {
                log.error("a request failed", failure);
            }
            return Answer.error(failure.code().status(), failure.reason());
        }
    }

    private Answer requestStatus(Parameters parameters) {
        String id = parameters.required("requestid");
        parameters.requireNoMore();
        Tenure tenure = leader.tenure();
        ClusterState state = tenure.published().state();
        Operation operation = state.operations().find(id);
        if (operation == null) {
            return Answer.of("status", new Status("notfound", "there is no operation [%s]".formatted(id)));
        }
        OperationView view = OperationView.of(operation, state, tenure.membership());
        return Answer.of("status", new Status(view.state(), view.summary())).and("operation", view);
    }

    record Status(String state, String msg) {}

    private Answer clusterStatus(Parameters parameters) {
        Optional<String> collections = parameters.optional("collection");
        parameters.requireNoMore();
        Tenure tenure = leader.tenure();
        ClusterState state = tenure.published().state();
        return Answer.of(
                "cluster",
                ClusterView.of(state, tenure.membership(), Names.collections(state.topology(), collections)));
    }
}
