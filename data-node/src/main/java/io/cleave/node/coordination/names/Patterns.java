package io.cleave.node.coordination.names;

import io.cleave.model.text.Glob;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists of names and patterns that select among aliases, templates, settings or columns. */
public record Patterns(List<String> parts) {
    /** No expression selects every name. */
    public static Patterns of(@Nullable String expression) {
        return new Patterns(expression == null ? List.of("*") : List.of(expression.split(",", -1)));
    }

    /** The last part that matches decides: one that starts with a minus, after the first, leaves the name out. */
    public boolean select(String name) {
        for (int position = parts.size() - 1; position >= 0; position--) {
            String part = parts.get(position);
            boolean excluding = position > 0 && part.startsWith("-");
            if (part.equals("_all") || Glob.matches(excluding ? part.substring(1) : part, name)) {
                return !excluding;
            }
        }
        return false;
    }

    /** The names that are asked for one by one, and not taken back. */
    public List<String> plainNames() {
        return parts.stream()
                .filter(part -> !isPattern(part) && select(part) && !part.startsWith("-"))
                .toList();
    }

    public static boolean isPattern(String part) {
        return part.contains("*") || part.equals("_all");
    }
}
