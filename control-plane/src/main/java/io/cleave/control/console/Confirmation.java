package io.cleave.control.console;

import jakarta.servlet.http.HttpServletRequest;
import org.springframework.stereotype.Component;

/** Makes a form ask before it destroys something. The server asks, so no browser can skip the question. */
@Component
final class Confirmation {
    static final String FIELD = "_confirmed";

    /** Ends a request with a page that asks, and that sends the same form again with the answer. */
    static final class Needed extends RuntimeException {
        final String consequence;
        final String action;
        /** What must be typed, or empty if a press of the button is enough. */
        final String proof;

        private Needed(String question, String consequence, String action, String proof) {
            super(question, null, false, false);
            this.consequence = consequence;
            this.action = action;
            this.proof = proof;
        }
    }

    private final HttpServletRequest request;

    Confirmation(HttpServletRequest request) {
        this.request = request;
    }

    /** Returns only if the user has pressed the button that is labelled {@code action}. */
    void require(String question, String consequence, String action) {
        if (request.getParameter(FIELD) == null) {
            throw new Needed(question, consequence, action, "");
        }
    }

    /** Returns only if the user has also typed the name. */
    void requireName(String name, String question, String consequence, String action) {
        if (!name.equals(request.getParameter(FIELD))) {
            throw new Needed(question, consequence, action, name);
        }
    }
}
