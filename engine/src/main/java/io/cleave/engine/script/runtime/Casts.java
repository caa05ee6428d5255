package io.cleave.engine.script.runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Converts values whose types are known only as the script runs. Without a cast, a number only widens. */
public final class Casts {
    private static final Map<Class<?>, MethodHandle> IMPLICIT = new ConcurrentHashMap<>();

    private Casts() {}

    /** A handle from any object to the type. */
    public static MethodHandle to(Class<?> type, boolean explicit) {
        MethodType signature = MethodType.methodType(type, Object.class);
        if (explicit && type.isPrimitive() && type != boolean.class) {
            return MethodHandles.explicitCastArguments(Handles.of(Casts.class, "anyNumber"), signature);
        }
        return IMPLICIT.computeIfAbsent(type, _ -> {
            String name = type.getName();
            return type.isPrimitive()
                    ? Handles.of(Casts.class, "to" + Character.toUpperCase(name.charAt(0)) + name.substring(1))
                    : Handles.of(Casts.class, "toReference").bindTo(type).asType(signature);
        });
    }

    static @Nullable Object toReference(Class<?> type, @Nullable Object value) {
        if (value == null || type.isInstance(value)) {
            return value;
        }
        return switch (value) {
            case Lambda lambda when Lambda.fits(type) -> lambda.as(type);
            case Character letter when type == String.class -> letter.toString();
            case Number _ when type == Double.class -> toDouble(value);
            case Number _ when type == Float.class -> toFloat(value);
            case Number _ when type == Long.class -> toLong(value);
            case Number _ when type == Integer.class -> toInt(value);
            default -> throw mismatch(value, type.getSimpleName());
        };
    }

    static Object anyNumber(@Nullable Object value) {
        if (value == null) {
            throw mismatch(null, "a number");
        }
        return switch (value) {
            case Double _, Float _, Long _, Integer _, Short _, Byte _, Character _ -> value;
            case Number other -> other.doubleValue();
            case String text when text.length() == 1 -> text.charAt(0);
            default -> throw mismatch(value, "a number");
        };
    }

    public static boolean toBoolean(@Nullable Object value) {
        if (value instanceof Boolean truth) {
            return truth;
        }
        throw mismatch(value, "boolean");
    }

    public static double toDouble(@Nullable Object value) {
        return value instanceof Double exact
                ? exact
                : value instanceof Long whole
                        ? (double) whole
                        : value instanceof Number other ? other.doubleValue() : whole(value, "double");
    }

    static float toFloat(@Nullable Object value) {
        return value instanceof Float exact
                ? exact
                : value instanceof Long whole ? (float) whole : (float) whole(value, "float");
    }

    public static long toLong(@Nullable Object value) {
        return value instanceof Long exact ? exact : whole(value, "long");
    }

    public static int toInt(@Nullable Object value) {
        return whole(value, "int");
    }

    static short toShort(@Nullable Object value) {
        return value instanceof Short exact ? exact : toByte(value);
    }

    static byte toByte(@Nullable Object value) {
        if (value instanceof Byte exact) {
            return exact;
        }
        throw mismatch(value, "byte or short");
    }

    static char toChar(@Nullable Object value) {
        return switch (value) {
            case Character letter -> letter;
            case String text when text.length() == 1 -> text.charAt(0);
            case null, default -> throw mismatch(value, "char");
        };
    }

    private static int whole(@Nullable Object value, String wanted) {
        if (value instanceof Integer exact) {
            return exact;
        }
        return switch (value) {
            case Short small -> small;
            case Byte small -> small;
            case Character letter -> letter;
            case null, default -> throw mismatch(value, wanted);
        };
    }

    static RuntimeException mismatch(@Nullable Object value, String wanted) {
        return value == null
                ? new NullPointerException("cannot use null as " + wanted)
                : new ClassCastException("cannot implicitly cast [%s] to %s"
                        .formatted(value.getClass().getSimpleName(), wanted));
    }
}
