package io.cleave.cli.load;

/** Space as a reader sees it. {@link String#strip} leaves the no-break and invisible kinds that spreadsheets write. */
final class Spaces {
    /** Next line, the zero-width space, the word joiner, and a byte order mark that has strayed into the text. */
    private static final String INVISIBLE = "\u0085\u200b\u2060\ufeff";

    private Spaces() {}

    static String strip(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (start < end && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    /** With a plain space for each of another width. */
    static String plain(String text) {
        String plain = text;
        for (int at = 0; at < text.length(); at++) {
            char each = text.charAt(at);
            if (each > ' ' && Character.isSpaceChar(each)) {
                plain = plain.replace(each, ' ');
            }
        }
        return plain;
    }

    private static boolean isSpace(char each) {
        return Character.isWhitespace(each) || Character.isSpaceChar(each) || INVISIBLE.indexOf(each) >= 0;
    }
}
