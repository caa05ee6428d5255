package io.cleave.control.placement;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes as people write them: {@code 1G}, {@code 500mb}, {@code 1.5tb}. Units are powers of 1,024. */
public final class ByteSizes {
    private static final String UNITS = "bkmgtp";
    private static final Pattern SIZE = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,6})?)(?:([kmgtp])b?|b?)");

    private ByteSizes() {}

    /** The bytes in a size, or a refusal that names the setting or parameter. */
    static long parse(String name, String text) {
        Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            throw Refusal.of("[%s] must be a size such as 500mb or 1G, not [%s]".formatted(name, text));
        }
        int power = size.group(2) == null ? 0 : UNITS.indexOf(size.group(2));
        return (long) Math.scalb(Double.parseDouble(size.group(1)), 10 * power);
    }

    public static long parsePositive(String name, String text) {
        long bytes = parse(name, text);
        if (bytes == 0) {
            throw Refusal.of("[%s] must be above zero".formatted(name));
        }
        return bytes;
    }

    public static String format(long bytes) {
        int power = bytes < 1024 ? 0 : Math.min(UNITS.length() - 1, (63 - Long.numberOfLeadingZeros(bytes)) / 10);
        return power == 0
                ? bytes + "b"
                : String.format(Locale.ROOT, "%.1f%cb", Math.scalb((double) bytes, -10 * power), UNITS.charAt(power));
    }
}
