package io.cleave.engine.search.term;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.TermField;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.schema.source.SourceValues;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.lucene.index.Term;
import org.apache.lucene.util.BytesRef;

/**
 * A text or a source, which each collection analyses in its own way.
 *
 * @param fields patterns; none for the collection's default fields
 * @param analyzers by field, or under {@code *} for all, in place of their own
 */
public record Passage(BytesRef content, boolean isSource, List<String> fields, SortedMap<String, String> analyzers) {
    static final Codec<Passage> CODEC = new Codec<>(
            (out, passage) -> out.writeBytes(passage.content)
                    .writeBoolean(passage.isSource)
                    .writeList(passage.fields, WireWriter::writeString)
                    .writeList(
                            passage.analyzers.entrySet(),
                            (_, entry) -> out.writeString(entry.getKey()).writeString(entry.getValue())),
            in -> {
                Passage passage = new Passage(
                        in.readBytes(), in.readBoolean(), in.readList(WireReader::readString), new TreeMap<>());
                for (int left = in.readIntNumber(); left > 0; left--) {
                    passage.analyzers.put(in.readString(), in.readString());
                }
                return passage;
            });

    /** Reads {@code per_field_analyzer}. */
    public static SortedMap<String, String> analyzersIn(Options options) {
        Options byField = options.object("per_field_analyzer");
        SortedMap<String, String> analyzers = new TreeMap<>();
        byField.keys().forEach(field -> analyzers.put(field, byField.requiredString(field)));
        return analyzers;
    }

    /** The tokens of each field that has terms, by its name. */
    public SortedMap<String, List<Token>> tokens(Mapping mapping) {
        List<TermField> wanted = (fields.isEmpty() ? mapping.defaultFields() : fields)
                .stream()
                        .flatMap(pattern -> mapping.fieldsMatching(pattern).stream())
                        .filter(field -> field.hasTerms() && field.terms().hasPlainTerms())
                        .map(MappedField::terms)
                        .distinct()
                        .toList();
        Map<String, List<Object>> values = isSource
                ? SourceValues.unfiltered(
                                mapping,
                                wanted.stream()
                                        .map(field -> new SourceValues.Wanted(field.name(), field, ValueFormat.TEXT))
                                        .toList())
                        .read(content)
                : Map.of();
        SortedMap<String, List<Token>> tokens = new TreeMap<>();
        for (TermField field : wanted) {
            String named = analyzers.getOrDefault(field.name(), analyzers.get("*"));
            tokens.put(
                    field.name(),
                    Token.of(
                            named != null
                                    ? mapping.analysis().analyzer(named)
                                    : isSource ? field.indexAnalyzer() : field.searchAnalyzer(false),
                            field.name(),
                            isSource ? values.getOrDefault(field.name(), List.of()) : List.of(content.utf8ToString()),
                            field.positionGap()));
        }
        tokens.values().removeIf(List::isEmpty);
        return tokens;
    }

    /** How often each term occurs in some passages. */
    public static SortedMap<Term, Integer> frequencies(List<Passage> passages, Mapping mapping) {
        SortedMap<Term, Integer> frequencies = new TreeMap<>();
        passages.forEach(passage -> passage.tokens(mapping)
                .forEach((field, tokens) ->
                        tokens.forEach(token -> frequencies.merge(new Term(field, token.term()), 1, Integer::sum))));
        return frequencies;
    }
}
