package io.cleave.engine.script.runtime;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The operators on numbers whose types are known only as the script runs. They promote as Java does. */
public enum Arithmetic {
    ADD("+"),
    SUBTRACT("-"),
    MULTIPLY("*"),
    DIVIDE("/"),
    REMAINDER("%"),
    AND("&"),
    OR("|"),
    XOR("^"),
    SHIFT_LEFT("<<"),
    SHIFT_RIGHT(">>"),
    SHIFT_UNSIGNED(">>>");

    private final String symbol;

    Arithmetic(String symbol) {
        this.symbol = symbol;
    }

    public static @Nullable Arithmetic of(String symbol) {
        return Arrays.stream(values())
                .filter(operator -> operator.symbol.equals(symbol))
                .findFirst()
                .orElse(null);
    }

    public boolean isShift() {
        return this == SHIFT_LEFT || this == SHIFT_RIGHT || this == SHIFT_UNSIGNED;
    }

    public boolean isLogical() {
        return this == AND || this == OR || this == XOR;
    }

    /** Whether it is a number that is no primitive type's, or a double. */
    static boolean isWide(@Nullable Object value) {
        return value instanceof Double || value instanceof BigDecimal || value instanceof BigInteger;
    }

    public Object apply(Meter meter, @Nullable Object left, @Nullable Object right) {
        if (this == ADD && (left instanceof String || right instanceof String)) {
            return Operators.concat(meter, left, right);
        }
        if (isWide(left) || isWide(right)) {
            return decimals(Casts.toDouble(left), Casts.toDouble(right));
        }
        if (left instanceof Float || right instanceof Float) {
            return (float) decimals(Casts.toFloat(left), Casts.toFloat(right));
        }
        if (isLogical() && left instanceof Boolean first) {
            return wholes(first ? 1 : 0, Casts.toBoolean(right) ? 1 : 0) != 0;
        }
        if (left instanceof Long || (right instanceof Long && !isShift())) {
            return wholes(Casts.toLong(left), Casts.toLong(right));
        }
        int first = Casts.toInt(left);
        return (int) wholes(
                this == SHIFT_UNSIGNED ? Integer.toUnsignedLong(first) : first,
                isShift() ? Casts.toLong(right) & (Integer.SIZE - 1) : Casts.toInt(right));
    }

    // These compare constants where a switch would read an array, so that the JIT compiler keeps one operation.
    private double decimals(double left, double right) {
        if (isShift() || isLogical()) {
            throw new ClassCastException("cannot apply [%s] to a decimal".formatted(symbol));
        }
        return this == ADD
                ? left + right
                : this == SUBTRACT
                        ? left - right
                        : this == MULTIPLY ? left * right : this == DIVIDE ? left / right : left % right;
    }

    private long wholes(long left, long right) {
        if (isShift()) {
            return this == SHIFT_LEFT ? left << right : this == SHIFT_RIGHT ? left >> right : left >>> right;
        }
        if (isLogical()) {
            return this == AND ? left & right : this == OR ? left | right : left ^ right;
        }
        return this == ADD
                ? left + right
                : this == SUBTRACT
                        ? left - right
                        : this == MULTIPLY ? left * right : this == DIVIDE ? left / right : left % right;
    }
}
