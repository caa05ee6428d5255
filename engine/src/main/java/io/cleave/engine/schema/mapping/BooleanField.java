package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.document.SortedNumericDocValuesField;
import org.apache.lucene.index.DocValuesType;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** True or false: a term to search, and 1 or 0 to sort and aggregate. */
final class BooleanField extends MappedField {
    private final Value yes;
    private final Value no;
    private final boolean ignoresMalformed;

    BooleanField(FieldSpec spec) {
        super(spec, true);
        ignoresMalformed = spec.inherited("ignore_malformed", false);
        FieldType schema = exactSchema(DocValuesType.SORTED_NUMERIC);
        yes = new Value.Exact(name(), schema, new BytesRef("T"), 1L);
        no = new Value.Exact(name(), schema, new BytesRef("F"), 0L);
    }

    @Override
    boolean ignoresMalformed() {
        return ignoresMalformed;
    }

    static boolean parse(String value) {
        return switch (value) {
            case "true" -> true;
            case "false", "" -> false;
            default ->
                throw Options.illegal(
                        "Failed to parse value [%.100s] as only [true] or [false] are allowed.".formatted(value));
        };
    }

    @Override
    void add(String value, List<IndexableField> document) {
        emit(parse(value) ? yes : no, document);
    }

    @Override
    public Query termQuery(Object value, long now) {
        boolean wanted = parse(value.toString());
        return isIndexed()
                ? new TermQuery(new Term(name(), wanted ? "T" : "F"))
                : SortedNumericDocValuesField.newSlowExactQuery(name(), wanted ? 1 : 0);
    }

    @Override
    public Query rangeQuery(Bounds bounds) {
        int min = bounds.lower() == null
                ? 0
                : (parse(bounds.lower().toString()) ? 1 : 0) + (bounds.includesLower() ? 0 : 1);
        int max = bounds.upper() == null
                ? 1
                : (parse(bounds.upper().toString()) ? 1 : 0) - (bounds.includesUpper() ? 0 : 1);
        return termsQuery(
                IntStream.rangeClosed(min, max)
                        .<Object>mapToObj(value -> value == 1)
                        .toList(),
                bounds.now());
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return ValueFormat.BOOLEAN.withPattern(pattern);
    }

    @Override
    public Object fromSource(String value, ValueFormat format) {
        return parse(value);
    }
}
