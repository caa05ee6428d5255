package io.cleave.control.console;

import io.cleave.control.access.Callers;
import io.cleave.control.placement.Refusal;
import io.cleave.model.access.Authenticator;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Map;
import org.springframework.stereotype.Controller;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;

/** Lets any user change their own password. */
@Controller
final class AccountPage {
    private static final String PAGE = "/account";

    private final DataApi data;
    private final Authenticator authenticator;

    AccountPage(DataApi data, Authenticator authenticator) {
        this.data = data;
        this.authenticator = authenticator;
    }

    @GetMapping(PAGE)
    String show() {
        return "account";
    }

    /** It asks for the old password, since somebody else may have found the session open. */
    @PostMapping(PAGE)
    String change(
            @RequestParam String oldPassword,
            @RequestParam String password,
            @RequestParam String repeatedPassword,
            HttpServletRequest request) {
        if (!password.equals(repeatedPassword)) {
            throw Refusal.of("the two new passwords differ");
        }
        try {
            var _ = authenticator.logIn(Callers.current().user().name(), oldPassword, request.getRemoteAddr());
        } catch (CleaveException refusal) {
            throw refusal.code() == ErrorCode.SECURITY ? Refusal.of("the present password is wrong") : refusal;
        }
        data.call("PUT", "/_security/user/_password", Map.of("password", password));
        return "redirect:/login?changed";
    }
}
