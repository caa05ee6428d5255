package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.query.Percolation;
import io.cleave.engine.search.query.QueryContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** What a hit shows of the documents that its stored query matched: their slots, and the highlights in them. */
final class PercolatedHit {
    final Map<String, List<Object>> fields = new LinkedHashMap<>();
    final Map<String, List<String>> highlights = new LinkedHashMap<>();

    PercolatedHit(LeafReader segment, int doc, @Nullable Object highlight, QueryContext context) throws IOException {
        for (Percolation percolation : context.percolations()) {
            Query stored = percolation.queryOf(segment, doc);
            String label = percolation.label();
            for (int slot : stored == null
                    ? Set.<Integer>of()
                    : percolation.scores(stored).keySet()) {
                fields.computeIfAbsent(
                                "_percolator_document_slot" + (label.isEmpty() ? "" : "_" + label),
                                _ -> new ArrayList<>())
                        .add(slot);
                if (highlight != null) {
                    String prefix = (context.percolations().size() > 1 ? label + "_" : "")
                            + (percolation.sources().size() > 1 ? slot + "_" : "");
                    new Highlighter(highlight, requireNonNull(stored), context)
                            .highlight(percolation.sources().get(slot))
                            .forEach((field, fragments) -> highlights.put(prefix + field, fragments));
                }
            }
        }
    }
}
