package io.cleave.control.console;

import io.cleave.control.access.Callers;
import io.cleave.control.rebalance.LoadView;
import io.cleave.control.rebalance.RebalanceApi;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.ui.OperationRow;
import io.cleave.ui.Preview;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

/** Calls the Rebalance API as the user who is logged in. */
@Component
final class Calls {
    private static final JsonMapper JSON = JsonMapper.builder()
            .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .build();

    private final RebalanceApi api;

    Calls(RebalanceApi api) {
        this.api = api;
    }

    JsonNode call(Map<String, String> parameters) {
        return api.call(Callers.current(), parameters);
    }

    Preview preview(Map<String, String> parameters) {
        Map<String, String> dry = new HashMap<>(parameters);
        dry.put("dry_run", "true");
        return JSON.treeToValue(call(dry).required("plan"), Preview.class);
    }

    boolean exists(String id) {
        return call(Map.of("action", "REQUESTSTATUS", "requestid", id)).has("operation");
    }

    LoadView load() {
        return JSON.treeToValue(
                call(Map.of("action", "LOADSTATUS", "limit", "10")).required("load"), LoadView.class);
    }

    OperationRow operation(String id) {
        JsonNode answer = call(Map.of("action", "REQUESTSTATUS", "requestid", id));
        if (!answer.has("operation")) {
            throw new CleaveException(
                    ErrorCode.RESOURCE_NOT_FOUND, answer.at("/status/msg").asString());
        }
        return JSON.treeToValue(answer.get("operation"), OperationRow.class);
    }

    /** Newest first; of any state if none is given. */
    List<OperationRow> operations(String state, int limit) {
        Map<String, String> parameters = new HashMap<>(Map.of("action", "OPERATIONS", "limit", "" + limit));
        if (!state.isEmpty()) {
            parameters.put("state", state);
        }
        return List.of(JSON.treeToValue(call(parameters).required("operations"), OperationRow[].class));
    }
}
