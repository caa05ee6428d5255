package io.cleave.model.text;

import java.util.Collection;

/** Patterns in which {@code *} stands for any run of characters. */
public final class Glob {
    private Glob() {}

    public static boolean isPattern(String text) {
        return text.indexOf('*') >= 0;
    }

    public static boolean matchesAny(Collection<String> patterns, String text) {
        for (String pattern : patterns) {
            if (matches(pattern, text)) {
                return true;
            }
        }
        return false;
    }

    /** Each literal part takes its first fit, so no pattern can make this backtrack. */
    public static boolean matches(String pattern, String text) {
        int star = pattern.indexOf('*');
        if (star < 0) {
            return pattern.equals(text);
        }
        if (!text.regionMatches(0, pattern, 0, star)) {
            return false;
        }
        int matched = star;
        for (int next; (next = pattern.indexOf('*', star + 1)) >= 0; star = next) {
            int found = text.indexOf(pattern.substring(star + 1, next), matched);
            if (found < 0) {
                return false;
            }
            matched = found + next - star - 1;
        }
        int tail = pattern.length() - star - 1;
        return text.length() - tail >= matched && text.regionMatches(text.length() - tail, pattern, star + 1, tail);
    }
}
