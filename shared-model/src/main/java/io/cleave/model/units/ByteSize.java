package io.cleave.model.units;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number of bytes as Elasticsearch writes it, such as "512mb" or "1.5gb". */
public final class ByteSize {
    private static final List<String> UNITS = List.of("b", "kb", "mb", "gb", "tb", "pb");
    private static final Pattern FORM = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?)\\s*([a-z]+)");

    private ByteSize() {}

    /** The name is the setting or parameter, for the error message. */
    public static long parse(String text, String name) {
        if (text.equals("0")) {
            return 0;
        }
        Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
        int power =
                form.matches() ? UNITS.indexOf(form.group(2).endsWith("b") ? form.group(2) : form.group(2) + "b") : -1;
        if (power < 0) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "failed to parse [%s] with value [%s] as a size: expected a number and one of %s"
                            .formatted(name, text, UNITS));
        }
        return (long) Math.scalb(Double.parseDouble(form.group(1)), 10 * power);
    }

    /** In the largest unit that it fills, with at most one decimal. */
    public static String format(long bytes) {
        int power = Math.min(UNITS.size() - 1, Math.max(0, 63 - Long.numberOfLeadingZeros(bytes)) / 10);
        long tenths = (long) Math.scalb(bytes * 10.0, -10 * power);
        return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + UNITS.get(power);
    }
}
