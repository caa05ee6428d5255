package io.cleave.engine.search.aggregation.tree;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads paths such as {@code sales>price.max}, {@code load[99.9]} and {@code kinds['hat']>sales}. */
public final class BucketPath {
    private BucketPath() {}

    public static List<String> parse(String path) {
        List<String> parts = new ArrayList<>();
        String[] steps = path.split(">", -1);
        for (int i = 0; i < steps.length; i++) {
            // Only the last step may name one value of a metric, and that name may hold dots, as 99.9 does.
            Collections.addAll(parts, steps[i].replace("]", "").split(i == steps.length - 1 ? "[.\\[]" : "\\[", 2));
        }
        return parts;
    }
}
