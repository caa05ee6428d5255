package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.AutomatonQuery;
import org.apache.lucene.search.MatchAllDocsQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;

/** A keyword that every document of a collection has, and that takes no space. The first document may settle it. */
final class ConstantKeywordField extends TermField {
    private final @Nullable BytesRef constant;

    ConstantKeywordField(FieldSpec spec) {
        super(spec, false);
        String value = spec.options().string("value");
        constant = value == null ? null : new BytesRef(value);
    }

    @Override
    void add(String value, List<IndexableField> document) {
        if (constant != null && !constant.equals(term(value))) {
            throw Options.illegal(
                    "it only accepts values that are equal to the value defined in the mappings [%s], but got [%.100s]"
                            .formatted(constant.utf8ToString(), value));
        }
    }

    @Override
    @Nullable
    Map<String, Object> settledBy(JsonParser value) {
        return constant == null ? Map.of("value", value.getString()) : null;
    }

    @Override
    public boolean can(Ability ability) {
        return true;
    }

    @Override
    public boolean hasPlainTerms() {
        return false;
    }

    @Override
    public boolean storesValues() {
        return false;
    }

    @Override
    public LeafReader valuesIn(LeafReader segment) {
        return ComputedValues.constant(segment, constant);
    }

    @Override
    public Query existsQuery() {
        return allIf(_ -> true);
    }

    @Override
    public Query termQuery(Object value, long now) {
        return termsQuery(List.of(value), now);
    }

    @Override
    public Query termsQuery(List<Object> values, long now) {
        return allIf(own -> values.stream().anyMatch(value -> own.equals(term(value.toString()))));
    }

    @Override
    public Query matching(AutomatonQuery pattern) {
        return allIf(acceptor(pattern));
    }

    private Query allIf(Predicate<BytesRef> fits) {
        return constant != null && fits.test(constant) ? MatchAllDocsQuery.INSTANCE : MatchNoDocsQuery.INSTANCE;
    }
}
