package io.cleave.node.coordination.ingest;

import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.Set;

/** Where a value lies in an event: in its source, among {@code _index}, {@code _id} and {@code _routing}, or under {@code _ingest}. */
record FieldPath(String text, boolean inSource, List<String> names) {
    static final Set<String> METADATA = Set.of("_index", "_id", "_routing", "_ingest");
    private static final Set<String> UNSUPPORTED =
            Set.of("_version", "_version_type", "_if_seq_no", "_if_primary_term", "_dynamic_templates");
    private static final String SOURCE = "_source.";
    private static final int MAX_DEPTH = 100;

    static FieldPath of(String text) {
        boolean explicit = text.startsWith(SOURCE);
        List<String> names =
                List.of(text.substring(explicit ? SOURCE.length() : 0).split("\\.", MAX_DEPTH + 1));
        if (names.contains("") || names.size() > MAX_DEPTH) {
            throw Options.illegal("path [%.200s] is not valid".formatted(text));
        }
        if (!explicit && UNSUPPORTED.contains(names.getFirst())) {
            throw Options.illegal("a pipeline cannot use the metadata [%s]".formatted(names.getFirst()));
        }
        return new FieldPath(text, explicit || !METADATA.contains(names.getFirst()), names);
    }

    @Override
    public String toString() {
        return text;
    }
}
