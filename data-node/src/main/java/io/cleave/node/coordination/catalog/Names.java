package io.cleave.node.coordination.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a collection, an alias, a template, a pipeline or a policy may be called. */
public final class Names {
    private static final String FORBIDDEN = "\\/*?\"<>|, #:";
    private static final int MAX_BYTES = 255;

    private Names() {}

    static void checkCollection(String name) {
        check(name, true, ErrorCode.INVALID_INDEX_NAME, "index");
    }

    static void checkAlias(String name) {
        check(name, false, ErrorCode.INVALID_ALIAS_NAME, "alias");
    }

    public static void checkTemplate(String name) {
        check(name, true, ErrorCode.INVALID_INDEX_TEMPLATE, "template");
    }

    public static void checkEntry(String name, String kind) {
        check(name, false, ErrorCode.ILLEGAL_ARGUMENT, kind);
    }

    private static void check(String name, boolean lowerCase, ErrorCode code, String kind) {
        String fault = fault(name, lowerCase);
        if (fault != null) {
            throw new CleaveException(code, "Invalid %s name [%s], %s".formatted(kind, name, fault));
        }
    }

    private static @Nullable String fault(String name, boolean lowerCase) {
        if (name.isEmpty() || name.equals(".") || name.equals("..")) {
            return "must not be empty, '.' or '..'";
        }
        if (name.chars().anyMatch(each -> FORBIDDEN.indexOf(each) >= 0 || Character.isISOControl(each))) {
            return "must not contain control characters or any of [%s]".formatted(FORBIDDEN);
        }
        if ("_-+".indexOf(name.charAt(0)) >= 0) {
            return "must not start with '_', '-', or '+'";
        }
        if (name.getBytes(UTF_8).length > MAX_BYTES) {
            return "must not be longer than %d bytes".formatted(MAX_BYTES);
        }
        return lowerCase && !name.equals(name.toLowerCase(Locale.ROOT)) ? "must be lowercase" : null;
    }
}
