package io.cleave.engine.search.hit;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.support.json.Options;
import java.util.Collection;
import java.util.List;

/** Which of a bucket's or a parent's best hits are shown. */
public record HitWindow(int from, int size) {
    /** The subject is how a refusal calls the window. */
    public static HitWindow parse(Options options, int smallest, String subject, Collection<Mapping> mappings) {
        HitWindow window = new HitWindow(
                options.integer("from", 0, 0, Integer.MAX_VALUE),
                options.integer("size", 3, smallest, Integer.MAX_VALUE));
        for (Mapping mapping : mappings) {
            int limit = mapping.limit("index.max_inner_result_window", 100);
            if ((long) window.from + window.size > limit) {
                throw Options.illegal(
                        "%s result window is too large, from + size must be less than or equal to: [%d]. This limit can be set by changing the [index.max_inner_result_window] index level setting."
                                .formatted(subject, limit));
            }
        }
        return window;
    }

    public int end() {
        return from + size;
    }

    public List<Hit> of(List<Hit> best) {
        return best.subList(Math.min(from, best.size()), Math.min(end(), best.size()));
    }
}
