package io.cleave.engine.script.compiler;

import java.lang.classfile.TypeKind;
import org.jspecify.annotations.Nullable;

/**
 * An expression whose type is known, and whose code has yet to be written. {@code Object} stands for {@code def}. In
 * the code itself every reference is an {@code Object}, so a script's class names no class that it calls.
 *
 * @param push writes the code that leaves it on the stack
 * @param constant its value, if it is a literal
 */
record Value(Class<?> type, Runnable push, @Nullable Object constant) {
    Value(Class<?> type, Runnable push) {
        this(type, push, null);
    }

    boolean isNumber() {
        return isNumber(type);
    }

    static boolean isNumber(Class<?> type) {
        return type.isPrimitive() && type != boolean.class && type != void.class;
    }

    TypeKind kind() {
        return TypeKind.from(type).asLoadable();
    }

    void emit() {
        push.run();
    }

    /** A value of another type, which more code makes of this one. */
    Value then(Class<?> result, Runnable more) {
        return new Value(result, () -> {
            emit();
            more.run();
        });
    }
}
