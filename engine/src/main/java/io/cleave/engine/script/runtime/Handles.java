package io.cleave.engine.script.runtime;

import com.google.common.collect.MoreCollectors;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Method handles of Cleave's own methods, and of the allowed ones. */
public final class Handles {
    private static final Map<String, MethodHandle> NAMED = new ConcurrentHashMap<>();

    private Handles() {}

    /** The only method of that name. */
    public static MethodHandle of(Class<?> owner, String name) {
        return NAMED.computeIfAbsent(
                owner.getName() + "." + name,
                _ -> of(Arrays.stream(owner.getDeclaredMethods())
                        .filter(method -> method.getName().equals(name))
                        .collect(MoreCollectors.onlyElement())));
    }

    static MethodHandle of(Executable member) {
        try {
            var _ = member.trySetAccessible();
            return (member instanceof Method method
                            ? MethodHandles.lookup().unreflect(method)
                            : MethodHandles.lookup().unreflectConstructor((Constructor<?>) member))
                    .asFixedArity();
        } catch (IllegalAccessException failure) {
            throw new IllegalStateException(failure);
        }
    }
}
