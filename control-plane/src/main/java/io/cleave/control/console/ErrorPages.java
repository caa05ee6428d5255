package io.cleave.control.console;

import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import org.springframework.boot.webmvc.autoconfigure.error.ErrorViewResolver;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.servlet.ModelAndView;

/** Shows a browser the failures that no page of the console saw. */
@Component
final class ErrorPages implements ErrorViewResolver {
    @Override
    public ModelAndView resolveErrorView(HttpServletRequest request, HttpStatus status, Map<String, Object> model) {
        String reason = switch (status) {
            case FORBIDDEN -> "your roles do not allow this, or the form has expired: load its page again";
            case CONTENT_TOO_LARGE -> "the file is above 100 MB; compress it with gzip, or use ./cleave load";
            case NOT_FOUND -> "there is no such page";
            case BAD_REQUEST -> "a value in the address or the form is missing or malformed";
            default -> "the request failed with %s; the control plane's log may say more".formatted(status);
        };
        return new ModelAndView("problem", EveryPage.common(request), status).addObject("reason", reason);
    }
}
