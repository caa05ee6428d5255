package io.cleave.control.rebalance;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.cleave.control.access.Callers;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves {@code /admin/collections}. */
@RestController
final class RebalanceController {
    private static final Logger log = LoggerFactory.getLogger(RebalanceController.class);

    private final RebalanceApi api;

    RebalanceController(RebalanceApi api) {
        this.api = api;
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
                .body(RebalanceApi.JSON.writeValueAsBytes(body));
    }

    record Header(int status, @JsonProperty("QTime") long millis) {}

    private Answer answer(HttpServletRequest request) {
        if (!Set.of("GET", "POST").contains(request.getMethod())) {
            return Answer.error(HttpStatus.METHOD_NOT_ALLOWED.value(), "use GET or POST, not " + request.getMethod());
        }
        try {
            return api.answer(Callers.current(), new Parameters(request.getParameterMap()));
        } catch (CleaveException failure) {
            if (failure.code() == ErrorCode.INTERNAL) {
                log.error("a request failed", failure);
            }
            return Answer.error(failure.code().status(), failure.reason());
        }
    }
}
