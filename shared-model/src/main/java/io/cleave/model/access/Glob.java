package io.cleave.model.access;

/** The patterns of roles, in which {@code *} stands for any run of characters. */
final class Glob {
    private Glob() {}

    /** On a mismatch, the last star takes one more character; earlier stars never need to. */
    static boolean matches(String pattern, String text) {
        int position = 0;
        int afterStar = -1;
        int resumeAt = 0;
        for (int at = 0; at < text.length(); ) {
            if (position < pattern.length() && pattern.charAt(position) == '*') {
                afterStar = ++position;
                resumeAt = at;
            } else if (position < pattern.length() && pattern.charAt(position) == text.charAt(at)) {
                position++;
                at++;
            } else if (afterStar >= 0) {
                position = afterStar;
                at = ++resumeAt;
            } else {
                return false;
            }
        }
        while (position < pattern.length() && pattern.charAt(position) == '*') {
            position++;
        }
        return position == pattern.length();
    }
}
