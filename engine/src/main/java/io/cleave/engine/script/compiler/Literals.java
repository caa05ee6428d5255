package io.cleave.engine.script.compiler;

import com.google.common.primitives.Primitives;
import io.cleave.engine.script.syntax.PainlessParser;
import io.cleave.engine.script.syntax.PainlessParser.LiteralContext;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads numbers, strings and regular expressions. */
final class Literals {
    private static final String FLAG_LETTERS = "cilmsUux";
    private static final int[] FLAGS = {
        Pattern.CANON_EQ,
        Pattern.CASE_INSENSITIVE,
        Pattern.LITERAL,
        Pattern.MULTILINE,
        Pattern.DOTALL,
        Pattern.UNICODE_CHARACTER_CLASS,
        Pattern.UNICODE_CASE,
        Pattern.COMMENTS
    };
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)", Pattern.DOTALL);

    private Literals() {}

    /** The sign is read with a number, since the least one has no positive twin. */
    static Value of(Code code, LiteralContext literal, String sign) {
        String text = sign + literal.value.getText();
        try {
            Object value = switch (literal.value.getType()) {
                case PainlessParser.INTEGER ->
                    text.endsWith("l") || text.endsWith("L")
                            ? (Object) Long.decode(text.substring(0, text.length() - 1))
                            : (Object) Integer.decode(text);
                case PainlessParser.DECIMAL ->
                    text.endsWith("f") || text.endsWith("F")
                            ? (Object) Float.valueOf(text)
                            : (Object) Double.valueOf(text);
                case PainlessParser.STRING ->
                    ESCAPE.matcher(text.substring(1, text.length() - 1))
                            .replaceAll(escape -> Matcher.quoteReplacement(
                                    escape.group().length() == 2
                                            ? escape.group().translateEscapes()
                                            : Character.toString(Integer.parseInt(
                                                    escape.group().substring(2), 16))));
                case PainlessParser.REGEX -> pattern(text);
                default -> text.equals("null") ? null : Boolean.valueOf(text);
            };
            return code.constant(value == null ? Object.class : Primitives.unwrap(value.getClass()), value);
        } catch (IllegalArgumentException failure) {
            throw Code.mistake(
                    literal, "invalid constant [%.100s]: %.200s", text, String.valueOf(failure.getMessage()));
        }
    }

    private static Pattern pattern(String text) {
        int end = text.lastIndexOf('/');
        return Pattern.compile(
                text.substring(1, end),
                text.substring(end + 1)
                        .chars()
                        .map(letter -> FLAGS[FLAG_LETTERS.indexOf(letter)])
                        .reduce(0, (some, more) -> some | more));
    }
}
