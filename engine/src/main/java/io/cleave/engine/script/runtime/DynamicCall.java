package io.cleave.engine.script.runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A call whose receiver's class is known only as the script runs. It links straight to the first few classes that it meets. */
public final class DynamicCall extends MutableCallSite {
    private static final int LINKED_CLASSES = 4;

    private final String name;
    private final Function<Class<?>, MethodHandle> finder;
    private final Map<Class<?>, MethodHandle> found = new ConcurrentHashMap<>();

    private DynamicCall(String name, int arguments, Function<Class<?>, MethodHandle> finder) {
        super(MethodType.genericMethodType(arguments + 1).insertParameterTypes(0, Meter.class));
        this.name = name;
        this.finder = finder;
        setTarget(MethodHandles.foldArguments(
                MethodHandles.exactInvoker(type()),
                Handles.of(DynamicCall.class, "select").bindTo(this)));
    }

    /** It takes a meter, the receiver and the arguments. */
    public static DynamicCall ofMethod(String name, int arguments) {
        return new DynamicCall(name, arguments, type -> method(type, name, arguments));
    }

    /** Reads {@code receiver.name}: a key of a map, a position in a list, or a getter. */
    public static DynamicCall ofProperty(String name) {
        return new DynamicCall(name, 0, type -> {
            if (Map.class.isAssignableFrom(type) || Character.isDigit(name.charAt(0))) {
                return MethodHandles.insertArguments(
                        Handles.of(Operators.class, "load"),
                        2,
                        Map.class.isAssignableFrom(type) ? name : Integer.valueOf(name));
            }
            MethodHandle getter = type.isArray() && name.equals("length")
                    ? MethodHandles.dropArguments(MethodHandles.arrayLength(type), 0, Meter.class)
                    : Allowlist.getter(type, name);
            if (getter == null) {
                throw new IllegalArgumentException(
                        "dynamic getter [%s, %s] not found".formatted(type.getSimpleName(), name));
            }
            return getter;
        });
    }

    static MethodHandle method(Class<?> type, String name, int arguments) {
        MethodHandle method = Allowlist.method(type, name, arguments);
        if (method == null) {
            throw new IllegalArgumentException(
                    "dynamic method [%s, %s/%d] not found".formatted(type.getSimpleName(), name, arguments));
        }
        return method;
    }

    static Class<?> classOf(@Nullable Object receiver, String name) {
        if (receiver == null) {
            throw new NullPointerException("cannot access method/field [%s] from a null def reference".formatted(name));
        }
        return receiver.getClass();
    }

    MethodHandle select(Meter meter, @Nullable Object receiver) {
        return found.computeIfAbsent(classOf(receiver, name), this::link);
    }

    private synchronized MethodHandle link(Class<?> type) {
        MethodHandle target = finder.apply(type);
        for (int i = 2; i < target.type().parameterCount(); i++) {
            target = MethodHandles.filterArguments(
                    target, i, Casts.to(target.type().parameterType(i), false));
        }
        target = target.asType(type());
        if (found.size() < LINKED_CLASSES) {
            MethodHandle test = MethodHandles.dropArguments(
                    Handles.of(DynamicCall.class, "hasClass").bindTo(type), 0, Meter.class);
            setTarget(MethodHandles.guardWithTest(test, target, getTarget()));
        }
        return target;
    }

    static boolean hasClass(Class<?> type, @Nullable Object receiver) {
        return receiver != null && receiver.getClass() == type;
    }
}
