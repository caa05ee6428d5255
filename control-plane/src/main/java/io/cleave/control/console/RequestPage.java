package io.cleave.control.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.control.placement.Refusal;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.util.UriUtils;

/** Sends any request of the data API, and shows the answer as it came. */
@Controller
final class RequestPage {
    private static final String PAGE = "/request";
    private static final List<String> METHODS = List.of("GET", "POST", "PUT", "DELETE");

    private final DataApi data;
    private final Confirmation confirmation;

    RequestPage(DataApi data, Confirmation confirmation) {
        this.data = data;
        this.confirmation = confirmation;
    }

    @GetMapping(PAGE)
    String show(Model model) {
        model.addAttribute("methods", METHODS);
        return "request";
    }

    @PostMapping(PAGE)
    String send(@RequestParam String verb, @RequestParam String path, @RequestParam String body, Model model) {
        if (!METHODS.contains(verb)) {
            throw Refusal.of("choose one of the methods " + METHODS);
        }
        String typed = "/" + path.strip().replaceFirst("^/+", "");
        if (verb.equals("DELETE") || typed.contains("/_delete_by_query")) {
            confirmation.require(
                    "Send %s %s?".formatted(verb, typed), "What it deletes cannot be brought back.", "Send");
        }
        // Escapes that were typed stay, and whatever else cannot stand in an address gets one.
        String address = UriUtils.encodeFragment(typed, UTF_8).replaceAll("%25(?=\\p{XDigit}{2})", "%");
        model.addAttribute(
                        "answer",
                        data.relay(
                                verb,
                                address + (typed.contains("?") ? "&pretty" : "?pretty"),
                                body.isBlank() ? "" : body + "\n"))
                .addAttribute("typed", Map.of("verb", verb, "path", path, "body", body));
        return show(model);
    }
}
