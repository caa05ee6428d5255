package io.cleave.control.access;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import tools.jackson.databind.json.JsonMapper;

/** Answers a request that never reaches a controller. */
public final class JsonAnswer {
    private JsonAnswer() {}

    /**
     * A browser is never asked for a password. It would remember it, and add it to a request that any page made it send,
     * even where it sends none of the headers that {@link CrossSiteFilter} goes by.
     */
    static void refuse(HttpServletRequest request, HttpServletResponse response, CleaveException refusal)
            throws IOException {
        if (refusal.code() == ErrorCode.SECURITY && !wantsPage(request)) {
            response.setHeader(HttpHeaders.WWW_AUTHENTICATE, "Basic realm=\"Cleave\", charset=\"UTF-8\"");
        }
        refuse(response, HttpStatus.valueOf(refusal.code().status()), refusal.reason());
    }

    static boolean wantsPage(HttpServletRequest request) {
        return String.valueOf(request.getHeader(HttpHeaders.ACCEPT)).contains(MediaType.TEXT_HTML_VALUE);
    }

    public static void refuse(HttpServletResponse response, HttpStatus status, String reason) throws IOException {
        send(response, status.value(), Map.of("error", Map.of("msg", reason, "code", status.value())));
    }

    static void send(HttpServletResponse response, int status, Object body) throws IOException {
        response.setStatus(status);
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.getOutputStream().write(JsonMapper.shared().writeValueAsBytes(body));
    }
}
