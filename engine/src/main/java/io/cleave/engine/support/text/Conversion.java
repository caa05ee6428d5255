package io.cleave.engine.support.text;

import com.google.common.net.InetAddresses;
import io.cleave.engine.support.json.Options;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types that {@code convert} and {@code grok} give to values. */
public enum Conversion {
    INTEGER,
    LONG,
    FLOAT,
    DOUBLE,
    BOOLEAN,
    IP,
    STRING,
    /** The first of a boolean, a whole number and a decimal one that a text is, or else the value as it was. */
    AUTO;

    private static final Pattern DECIMAL = Pattern.compile("[+-]?(\\d++\\.?\\d*+|\\.\\d++)([eE][+-]?\\d++)?");

    public Object apply(@Nullable Object value) {
        Object converted = value == null ? null : attempt(value);
        if (converted == null) {
            throw Options.illegal("unable to convert [%.100s] to %s".formatted(value, name().toLowerCase(Locale.ROOT)));
        }
        return converted;
    }

    private @Nullable Object attempt(Object value) {
        String text = value.toString();
        boolean hexadecimal = text.startsWith("0x") || text.startsWith("-0x");
        try {
            return switch (this) {
                case INTEGER -> hexadecimal ? Integer.decode(text) : Integer.valueOf(text);
                case LONG -> hexadecimal ? Long.decode(text) : Long.valueOf(text);
                case FLOAT ->
                    DECIMAL.matcher(text).matches() && Float.isFinite(Float.parseFloat(text))
                            ? Float.valueOf(text)
                            : null;
                case DOUBLE ->
                    DECIMAL.matcher(text).matches() && Double.isFinite(Double.parseDouble(text))
                            ? Double.valueOf(text)
                            : null;
                case BOOLEAN ->
                    (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) ? Boolean.valueOf(text) : null;
                case IP -> InetAddresses.isInetAddress(text) ? text : null;
                case STRING -> text;
                case AUTO ->
                    value instanceof String
                            ? Stream.of(BOOLEAN, LONG, DOUBLE)
                                    .flatMap(type -> Stream.ofNullable(type.attempt(value)))
                                    .findFirst()
                                    .orElse(value)
                            : value;
            };
        } catch (NumberFormatException _) {
            return null;
        }
    }
}
