package io.cleave.engine.script;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.cleave.engine.script.compiler.Compiler;
import io.cleave.engine.script.runtime.Allowlist;
import io.cleave.engine.script.runtime.Program;
import io.cleave.engine.script.syntax.Parsing;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A script as a request gives it.
 *
 * @param source null until the stored script that {@code id} names has been looked up
 * @param params which no script can change
 */
public record Script(@Nullable String source, @Nullable String id, Map<String, Object> params) {
    public static final int MAX_LENGTH = 65_535;

    /** About what a compiled script holds, for each of its characters and for its class. */
    private static final int BYTES_PER_CHARACTER = 200;

    private static final int BYTES_PER_CLASS = 8192;

    private record Key(String source, Class<? extends Execution> kind) {
        int bytes() {
            return BYTES_PER_CLASS + BYTES_PER_CHARACTER * source.length();
        }
    }

    private static final Cache<Key, Program> COMPILED = Caffeine.newBuilder()
            .maximumWeight(Heap.COMPILED_SCRIPTS)
            .<Key, Program>weigher((key, _) -> key.bytes())
            .executor(Runnable::run)
            .build();

    /** Reads an object with {@code source} or {@code id}, or a bare source. */
    public static Script parse(Object json) {
        Options options = Options.of("script", json instanceof String ? Map.of("source", json) : json);
        Script script = take(options);
        options.done();
        return script;
    }

    /** Takes a script's keys out of an object that may have others. */
    public static Script take(Options options) {
        String language = options.string("lang", "painless");
        if (!language.equals("painless")) {
            throw Options.illegal("script_lang not supported [%s]".formatted(language));
        }
        String source = options.string(options.has("inline") ? "inline" : "source");
        String id = options.string("id");
        if ((source == null) == (id == null)) {
            throw Options.illegal("must specify either [source] for an inline script or [id] for a stored script");
        }
        options.object("options").done();
        Object params = options.take("params");
        if (params != null && !(params instanceof Map)) {
            throw options.refusal("needs an object for [params]");
        }
        return new Script(source, id, frozen(params instanceof Map<?, ?> given ? given : Map.of()));
    }

    private static Map<String, Object> frozen(Map<?, ?> object) {
        Map<String, Object> copy = new LinkedHashMap<>();
        object.forEach((name, value) -> copy.put(name.toString(), frozenValue(value)));
        return Collections.unmodifiableMap(copy);
    }

    private static @Nullable Object frozenValue(@Nullable Object json) {
        return switch (json) {
            case Map<?, ?> object -> frozen(object);
            case List<?> list -> list.stream().map(Script::frozenValue).toList();
            case null, default -> json;
        };
    }

    public Script withParams(Map<String, Object> others) {
        return new Script(source, id, frozen(others));
    }

    /** This script with its source, which {@code stored} gives for an id. */
    public Script resolved(UnaryOperator<String> stored) {
        return id == null ? this : new Script(stored.apply(id), null, params);
    }

    /** Refuses a stored script that has not been looked up. */
    public Script requireSource() {
        if (source == null) {
            throw Options.illegal("the stored script [%s] cannot be used here; give its source".formatted(id));
        }
        return this;
    }

    /** Throws what is wrong with the script, if it is to run in that kind of execution. */
    public Script checkedFor(Class<? extends Execution> kind) {
        if (source != null) {
            var _ = compile(kind);
        }
        return this;
    }

    /** Whether it reads a variable, or calls a function, of that kind of execution. */
    public boolean uses(Class<? extends Execution> kind, String name) {
        return compile(kind).variables().contains(name);
    }

    /** Throws if the source is not Painless. Its variables are not looked at, since they depend on where it runs. */
    public static void checkSyntax(String source) {
        var _ = reading(source, () -> Parsing.parse(source, name -> Allowlist.type(name) != null));
    }

    Program compile(Class<? extends Execution> kind) {
        return COMPILED.get(
                new Key(requireNonNull(requireSource().source), kind),
                key -> reading(key.source, () -> Compiler.compile(key.source, kind)));
    }

    private static <T> T reading(String source, Supplier<T> work) {
        if (source.length() > MAX_LENGTH) {
            throw Options.illegal("a script may have at most %d characters, and this one has %d"
                    .formatted(MAX_LENGTH, source.length()));
        }
        return MemoryAccount.temporarily(() -> {
            MemoryAccount.current().charge(2L * BYTES_PER_CHARACTER * source.length());
            try {
                return work.get();
            } catch (Parsing.Mistake mistake) {
                throw failure("compile error", source, mistake.offset, String.valueOf(mistake.getMessage()));
            }
        });
    }

    static CleaveException failure(String kind, String source, int offset, String reason) {
        int at = Math.clamp(offset, 0, source.length());
        return new CleaveException(
                ErrorCode.SCRIPT,
                "%s: %.500s, at line %d, column %d: [%.60s]"
                        .formatted(
                                kind,
                                reason,
                                source.substring(0, at)
                                                .chars()
                                                .filter(letter -> letter == '\n')
                                                .count()
                                        + 1,
                                at - source.lastIndexOf('\n', at - 1),
                                source.substring(at).lines().findFirst().orElse("")));
    }
}
