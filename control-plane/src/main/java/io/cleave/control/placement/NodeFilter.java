package io.cleave.control.placement;

import io.cleave.model.text.Glob;
import io.cleave.model.topology.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One setting such as {@code index.routing.allocation.require.disk = ssd}. Values may hold {@code *}. */
public record NodeFilter(Kind kind, String attribute, List<String> values) {
    private static final Pattern SETTING =
            Pattern.compile(Pattern.quote(Policy.PREFIX) + "(require|include|exclude)\\.(.+)");

    /** A node must match every REQUIRE, one INCLUDE if there are any, and no EXCLUDE. */
    public enum Kind {
        REQUIRE,
        INCLUDE,
        EXCLUDE
    }

    static List<NodeFilter> allIn(Settings settings) {
        List<NodeFilter> filters = new ArrayList<>();
        for (String name : settings.values().keySet()) {
            Matcher setting = SETTING.matcher(name);
            if (setting.matches() && !settings.list(name).isEmpty()) {
                Kind kind = Kind.valueOf(setting.group(1).toUpperCase(Locale.ROOT));
                filters.add(new NodeFilter(kind, setting.group(2), settings.list(name)));
            }
        }
        return List.copyOf(filters);
    }

    /** The first of the filters that bars a node. */
    static Optional<NodeFilter> barring(List<NodeFilter> filters, Node node) {
        if (filters.isEmpty()) {
            return Optional.empty();
        }
        boolean included = filters.stream().anyMatch(filter -> filter.kind == Kind.INCLUDE && filter.matches(node));
        return filters.stream()
                .filter(filter -> switch (filter.kind) {
                    case REQUIRE -> !filter.matches(node);
                    case INCLUDE -> !included;
                    case EXCLUDE -> filter.matches(node);
                })
                .findFirst();
    }

    boolean matches(Node node) {
        String actual = valueOn(node);
        Predicate<String> fits = value -> actual != null && Glob.matches(value, actual);
        return kind == Kind.REQUIRE
                ? values.stream().allMatch(fits)
                : values.stream().anyMatch(fits);
    }

    String describe(Node node) {
        return "%s%s.%s is %s and %s has [%s]"
                .formatted(
                        Policy.PREFIX,
                        kind.name().toLowerCase(Locale.ROOT),
                        attribute,
                        values,
                        node.name(),
                        Objects.toString(valueOn(node), ""));
    }

    private @Nullable String valueOn(Node node) {
        return switch (attribute) {
            case "_name" -> node.name();
            case "_host", "_ip" -> node.host();
            case "zone" -> node.zone();
            default -> node.attributes().get(attribute);
        };
    }
}
