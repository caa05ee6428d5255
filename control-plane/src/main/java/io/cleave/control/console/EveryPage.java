package io.cleave.control.console;

import io.cleave.control.access.Callers;
import io.cleave.control.placement.Refusal;
import io.cleave.model.access.Identity;
import io.cleave.model.access.Privilege;
import io.cleave.model.error.CleaveException;
import io.cleave.ui.Formats;
import io.cleave.ui.Links;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** What every page is given, and how a refusal is shown. */
@ControllerAdvice(basePackageClasses = EveryPage.class)
final class EveryPage {
    /** A longer value is not worth its room in a session. */
    private static final int MAX_KEPT = 1 << 16;

    private static final Set<String> SECRET_FIELDS = Set.of("password", "oldPassword", "repeatedPassword", "_csrf");
    /** Holds the page that a form came from, while a confirmation stands between. */
    private static final String BACK = "_back";

    private static final Pattern PAGE = Pattern.compile("(?:https?://[^/]+)?(/(?:[a-z][\\w/-]*)?(?:\\?[^#{}]*)?)");

    @ModelAttribute
    void describe(HttpServletRequest request, Model model) {
        model.addAllAttributes(common(request));
        if (!model.containsAttribute("typed")) {
            model.addAttribute("typed", Map.of());
        }
    }

    static Map<String, Object> common(HttpServletRequest request) {
        Identity identity = Callers.find();
        return Map.of(
                "f",
                new Formats(Instant.now()),
                "here",
                new Links(request.getRequestURI(), request.getParameterMap()),
                "user",
                identity == null ? "" : identity.label(),
                "external",
                identity != null && identity.external() != null,
                "may",
                Stream.of(Privilege.values())
                        .collect(Collectors.toMap(
                                Privilege::label,
                                privilege ->
                                        identity != null && identity.rights().has(privilege))));
    }

    /** A form that adds something never replaces what has the same name. */
    static void requireNew(boolean isNewOrEdited, String name) {
        if (!isNewOrEdited) {
            throw Refusal.of(
                    "there is one called %s already. Choose another name, or change that one.".formatted(name));
        }
    }

    /** Goes on to a page that says what was done. */
    static String done(RedirectAttributes next, String notice, String path) {
        next.addFlashAttribute("notice", notice);
        return "redirect:" + path;
    }

    /** A form that was refused is shown again, with the reason and with what was typed. */
    @ExceptionHandler
    ModelAndView refused(CleaveException refusal, HttpServletRequest request, RedirectAttributes next) {
        Optional<String> page = pageOfForm(request);
        if (request.getMethod().equals("GET") || page.isEmpty()) {
            return new ModelAndView(
                            "problem",
                            common(request),
                            HttpStatus.valueOf(refusal.code().status()))
                    .addObject("reason", refusal.reason());
        }
        Map<String, String> typed = new HashMap<>();
        request.getParameterMap().forEach((name, values) -> typed.put(name, String.join(",", values)));
        typed.entrySet()
                .removeIf(field -> SECRET_FIELDS.contains(field.getKey())
                        || field.getValue().length() > MAX_KEPT);
        next.addFlashAttribute("problem", refusal.reason()).addFlashAttribute("typed", typed);
        return new ModelAndView("redirect:" + page.get());
    }

    @ExceptionHandler
    ModelAndView unconfirmed(Confirmation.Needed needed, HttpServletRequest request) {
        Map<String, String[]> fields = new LinkedHashMap<>(request.getParameterMap());
        fields.keySet().removeAll(SECRET_FIELDS);
        fields.remove(BACK);
        boolean mistyped = fields.remove(Confirmation.FIELD) != null;
        return new ModelAndView("confirm", common(request))
                .addObject("question", needed.getMessage())
                .addObject("consequence", needed.consequence)
                .addObject("action", needed.action)
                .addObject("proof", needed.proof)
                .addObject("mistyped", mistyped)
                .addObject("path", request.getRequestURI())
                .addObject("fields", fields)
                .addObject("back", pageOfForm(request).orElse("/"));
    }

    /** The path of the console's page on which the form was filled in. */
    private static Optional<String> pageOfForm(HttpServletRequest request) {
        Matcher page = PAGE.matcher(String.valueOf(
                request.getParameter(BACK) != null
                        ? request.getParameter(BACK)
                        : request.getHeader(HttpHeaders.REFERER)));
        return page.matches() ? Optional.of(page.group(1)) : Optional.empty();
    }
}
