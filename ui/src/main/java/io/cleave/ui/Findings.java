package io.cleave.ui;

import java.util.List;
import java.util.Map;

/** What a search found. */
public record Findings(long tookMillis, long total, Slice<Document> documents, List<Facet> facets, List<Bar> bars) {
    /** The fields are the first few, shortened; {@code source} is the whole. */
    public record Document(String collection, String id, Map<String, List<Words>> fields, String source) {}

    /** A stretch of a field's text, which the query matched or did not. */
    public record Words(String text, boolean matched) {}

    public record Facet(String field, Map<String, Long> counts) {}

    /** The documents from {@code start} until {@code end}, in epoch milliseconds. */
    public record Bar(long start, long end, long count) {}

    public long highest() {
        return Math.max(1, bars.stream().mapToLong(Bar::count).max().orElse(0));
    }
}
