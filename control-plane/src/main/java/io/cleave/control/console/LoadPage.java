package io.cleave.control.console;

import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;

/** Who and what has kept the nodes busy in the last minute. */
@Controller
final class LoadPage {
    private final Calls calls;

    LoadPage(Calls calls) {
        this.calls = calls;
    }

    @GetMapping("/load")
    String show(Model model) {
        model.addAttribute("load", calls.load());
        return "load";
    }
}
