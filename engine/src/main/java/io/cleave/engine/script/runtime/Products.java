package io.cleave.engine.script.runtime;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Calendar;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.BaseStream;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Meters the objects that allowed methods make, by the type that each returns. Such an object may hold the one made before it,
 * so a loop could otherwise fill the heap, or build a comparator or a collector that takes exponential time or memory.
 */
final class Products {
    /** A calendar with its fields, or an exception with the frames of a search. */
    private static final int LARGE_BYTES = 4096;

    /** The frames of one call of a function or a lambda, in an exception. */
    private static final int BYTES_PER_CALL = 128;

    private static final List<Class<?>> METERED = List.of(
            Optional.class,
            Collection.class,
            Map.class,
            BaseStream.class,
            Comparator.class,
            Collector.class,
            Calendar.class,
            Exception.class);

    private Products() {}

    /** The same call, which takes a meter first. */
    static MethodHandle metering(MethodHandle call) {
        MethodType type = call.type();
        if (METERED.stream().noneMatch(kind -> kind.isAssignableFrom(type.returnType()))) {
            return call;
        }
        MethodHandle after = Handles.of(Products.class, "made")
                .asType(MethodType.methodType(type.returnType(), type.returnType(), Meter.class));
        return MethodHandles.foldArguments(
                MethodHandles.dropArguments(
                        after, 2, type.dropParameterTypes(0, 1).parameterList()),
                call);
    }

    @SuppressWarnings("unchecked") // A script's comparators take anything.
    static @Nullable Object made(@Nullable Object product, Meter meter) {
        meter.allocate(
                product instanceof Exception || product instanceof Calendar
                        ? LARGE_BYTES + (long) BYTES_PER_CALL * meter.depth()
                        : Meter.ENTRY_BYTES);
        return switch (product) {
            case Comparator<?> order -> counting(meter, (Comparator<Object>) order);
            case Collector<?, ?, ?> collector -> charging(meter, collector);
            case null, default -> product;
        };
    }

    /** Without an order, values are in their natural one. */
    @SuppressWarnings("unchecked") // A value that cannot be compared fails the script.
    static Comparator<Object> counting(Meter meter, @Nullable Comparator<Object> order) {
        return (left, right) -> {
            meter.work(1 + Meter.length(left));
            return order == null ? ((Comparable<Object>) left).compareTo(right) : order.compare(left, right);
        };
    }

    private static <T, A, R> Collector<T, A, R> charging(Meter meter, Collector<T, A, R> collector) {
        return Collector.of(
                () -> meter.stored(collector.supplier().get()),
                collector.accumulator(),
                collector.combiner(),
                collector.finisher());
    }
}
