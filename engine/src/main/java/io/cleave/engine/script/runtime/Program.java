package io.cleave.engine.script.runtime;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A compiled script. Any number of threads may run it.
 *
 * @param variables those of its execution that it reads
 */
public record Program(Body body, Set<String> variables) {
    /** What the generated class implements. */
    public interface Body {
        @Nullable
        Object run(Meter meter);
    }
}
