package io.cleave.ui;

import java.util.List;
import java.util.function.Function;

/** One page of a list. */
public record Slice<T>(List<T> items, int from, int size, long total) {
    public static <T> Slice<T> of(List<T> all, int from, int size) {
        int start = Math.clamp(from, 0, Math.max(0, all.size() - 1));
        return new Slice<>(all.subList(start, Math.min(all.size(), start + size)), start, size, all.size());
    }

    public <R> Slice<R> map(Function<T, R> change) {
        return new Slice<>(items.stream().map(change).toList(), from, size, total);
    }

    public int end() {
        return from + items.size();
    }

    public int previous() {
        return Math.max(0, from - size);
    }
}
