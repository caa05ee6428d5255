package io.cleave.engine.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import com.samskivert.mustache.BasicCollector;
import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.MustacheException;
import com.samskivert.mustache.Template;
import io.cleave.engine.script.runtime.Meter;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import java.io.Writer;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Renders a Mustache template of a request. It sees its parameters and nothing else, and escapes text for JSON. */
public final class SearchTemplate {
    private static final int MAX_LENGTH = 1 << 20;
    private static final int MAX_STEPS = 1_000_000;
    private static final int MAX_OUTPUT = 16 << 20;
    private static final Pattern JOIN = Pattern.compile("join(?:\\s+delimiter='(.*)')?");

    private int steps;

    private SearchTemplate() {}

    /** A template may be given as an object, if its tags are all within strings. */
    public static String sourceOf(Object json) {
        return json instanceof String text ? text : asJson(json);
    }

    public static void check(String source) {
        var _ = guarded(() -> new SearchTemplate().compile(source));
    }

    public static String render(String source, Map<String, Object> params) {
        SearchTemplate template = new SearchTemplate();
        return guarded(() -> output(out -> template.compile(source).execute(new Root(params), out)));
    }

    private static <T> T guarded(Supplier<T> work) {
        try {
            return work.get();
        } catch (MustacheException | UnsupportedOperationException failure) {
            throw Throwables.getRootCause(failure) instanceof CleaveException refusal
                    ? refusal
                    : Meter.refusal("the template is invalid: " + failure.getMessage());
        } catch (StackOverflowError _) {
            throw Meter.refusal("the sections of the template nest too deeply");
        }
    }

    private Template compile(String source) {
        if (source.length() > MAX_LENGTH) {
            throw Options.illegal("a template may have at most %d characters".formatted(MAX_LENGTH));
        }
        MemoryAccount.current().charge(32L * source.length());
        return Mustache.compiler()
                .defaultValue("")
                .emptyStringIsFalse(true)
                .withCollector(new Parameters())
                .withEscaper(SearchTemplate::escaped)
                .compile(source);
    }

    private static String escaped(String text) {
        String quoted = asJson(text);
        return quoted.substring(1, quoted.length() - 1);
    }

    private static String asJson(@Nullable Object value) {
        return MemoryAccount.temporarily(
                () -> Json.write(json -> json.writePOJO(value)).utf8ToString());
    }

    private static String output(Consumer<Writer> writing) {
        StringBuilder text = new StringBuilder();
        writing.accept(new Writer() {
            @Override
            public void write(char[] characters, int offset, int length) {
                if (text.length() + length > MAX_OUTPUT) {
                    throw Meter.refusal("a template may make at most %d characters".formatted(MAX_OUTPUT));
                }
                MemoryAccount.current().charge(6L * length);
                text.append(characters, offset, length);
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        });
        return text.toString();
    }

    private void step(int count) {
        steps += count;
        if (steps > MAX_STEPS) {
            throw Meter.refusal("a template may take at most %d steps".formatted(MAX_STEPS));
        }
    }

    /** The value that the inside of a section such as {@code toJson} names, in the nearest scope that has it. */
    private static @Nullable Object named(Template.Fragment section) {
        String name = output(section::execute).strip();
        for (int outwards = 0; ; outwards++) {
            Object scope = section.context(outwards);
            Object value = name.equals(".") ? scope : child(scope, name);
            if (value == null) {
                value = scope;
                for (String part : name.split("\\.", -1)) {
                    value = child(value, part);
                }
            }
            if (value != null || scope instanceof Root) {
                return value;
            }
        }
    }

    private static @Nullable Object child(@Nullable Object parent, String name) {
        return switch (parent) {
            case Root root -> root.params.get(name);
            case Map<?, ?> object -> object.get(name);
            case List<?> list when name.equals("size") -> list.size();
            case List<?> list
            when name.matches("\\d{1,9}") && Integer.parseInt(name) < list.size() -> list.get(Integer.parseInt(name));
            case null, default -> null;
        };
    }

    /** The outermost scope. */
    private record Root(Map<String, Object> params) {}

    /** Looks into maps and lists only, where the library's usual collector would use reflection. */
    private final class Parameters extends BasicCollector {
        @Override
        public @Nullable Iterator<?> toIterator(Object value) {
            step(value instanceof List<?> list ? list.size() : 1);
            return value instanceof List<?> list ? list.iterator() : null;
        }

        @Override
        public Mustache.VariableFetcher createFetcher(Object scope, String variable) {
            return (parent, name) -> {
                step(1);
                Object value = child(parent, name);
                return value != null ? value : parent instanceof Root ? function(name) : Template.NO_FETCHER_FOUND;
            };
        }

        private Object function(String name) {
            Matcher join = JOIN.matcher(name);
            if (join.matches()) {
                return (Mustache.Lambda) (section, out) -> {
                    String separator = "";
                    for (Object element : Options.asList(named(section))) {
                        out.append(separator).append(escaped(element.toString()));
                        separator = Objects.requireNonNullElse(join.group(1), ",");
                    }
                };
            }
            return switch (name) {
                case "toJson" ->
                    (Mustache.Lambda) (section, out) -> {
                        Object value = named(section);
                        out.write(value == null ? "" : value instanceof String text ? escaped(text) : asJson(value));
                    };
                case "url" ->
                    (Mustache.Lambda) (section, out) -> out.write(URLEncoder.encode(output(section::execute), UTF_8));
                default -> Template.NO_FETCHER_FOUND;
            };
        }

        @Override
        public <K, V> Map<K, V> createFetcherCache() {
            return new HashMap<>();
        }
    }
}
