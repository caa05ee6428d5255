package io.cleave.engine.support.text;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Compiles the regular expressions that users give. */
public final class Regexes {
    /** Each character can become a node of the compiled form. */
    private static final int BYTES_PER_CHARACTER = 48;

    private Regexes() {}

    public static Pattern compile(String expression) {
        return compile(expression, 0);
    }

    /** Charges the current account. */
    public static Pattern compile(String expression, int flags) {
        MemoryAccount.current().charge((long) BYTES_PER_CHARACTER * expression.length());
        try {
            return Pattern.compile(expression, flags);
        } catch (PatternSyntaxException failure) {
            throw Options.illegal(
                    "[%.200s] is not a regular expression: %s".formatted(expression, failure.getDescription()));
        }
    }
}
