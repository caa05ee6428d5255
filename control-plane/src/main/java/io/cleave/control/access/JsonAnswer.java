package io.cleave.control.access;

import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import tools.jackson.databind.json.JsonMapper;

/** Answers a request that never reaches a controller. */
public final class JsonAnswer {
    private JsonAnswer() {}

    public static void refuse(HttpServletResponse response, HttpStatus status, String reason) throws IOException {
        send(response, status.value(), Map.of("error", Map.of("msg", reason, "code", status.value())));
    }

    static void send(HttpServletResponse response, int status, Object body) throws IOException {
        response.setStatus(status);
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.getOutputStream().write(JsonMapper.shared().writeValueAsBytes(body));
    }
}
