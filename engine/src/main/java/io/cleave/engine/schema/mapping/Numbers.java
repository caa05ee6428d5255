package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Reads numbers exactly, in a time that no exponent can stretch. */
final class Numbers {
    private static final int MAX_LENGTH = 1000;
    private static final BigDecimal LOWEST = BigDecimal.valueOf(Long.MIN_VALUE);
    private static final BigDecimal HIGHEST = BigDecimal.valueOf(Long.MAX_VALUE);
    private static final BigDecimal HALF = new BigDecimal("0.5");

    private Numbers() {}

    static BigDecimal parse(Object value) {
        String text = value.toString().strip();
        try {
            if (text.length() <= MAX_LENGTH) {
                return new BigDecimal(text);
            }
        } catch (NumberFormatException _) {
            // Refused below, in the same words as a number that is too long.
        }
        throw notANumber(text);
    }

    static double toDouble(Object value) {
        try {
            return value instanceof Number number ? number.doubleValue() : Double.parseDouble(value.toString());
        } catch (NumberFormatException _) {
            throw notANumber(value.toString());
        }
    }

    private static CleaveException notANumber(String text) {
        return Options.illegal("[%.100s] is not a number".formatted(text));
    }

    static boolean fitsLong(BigDecimal number) {
        return number.compareTo(LOWEST) >= 0 && number.compareTo(HIGHEST) <= 0;
    }

    /** The number rounded up, down or towards zero, or the nearest long to one that is out of range. */
    static long toLong(BigDecimal number, RoundingMode rounding) {
        BigDecimal tame = number.abs().compareTo(BigDecimal.ONE) < 0
                ? HALF.multiply(BigDecimal.valueOf(number.signum()))
                : number.max(LOWEST).min(HIGHEST);
        return tame.setScale(0, rounding).longValue();
    }
}
