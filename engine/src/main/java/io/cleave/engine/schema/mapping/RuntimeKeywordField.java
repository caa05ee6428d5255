package io.cleave.engine.schema.mapping;

import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.search.AutomatonQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;

/** A runtime field of keywords. */
final class RuntimeKeywordField extends TermField {
    private final RuntimeValues values;

    RuntimeKeywordField(RuntimeValues values) {
        super(FieldSpec.plain(values.name(), "keyword", Map.of("index", false)), true);
        this.values = values;
    }

    @Override
    public RuntimeValues runtime() {
        return values;
    }

    @Override
    void add(String value, List<IndexableField> document) {
        throw new IllegalStateException("nothing is indexed in " + name());
    }

    @Override
    public boolean storesValues() {
        return false;
    }

    @Override
    public LeafReader valuesIn(LeafReader segment) {
        throw RuntimeFields.lacksOrdinals(this);
    }

    @Override
    public Query existsQuery() {
        return values.any(_ -> true);
    }

    @Override
    public Query termQuery(Object value, long now) {
        return values.any(term(value.toString())::equals);
    }

    @Override
    public Query termsQuery(List<Object> wanted, long now) {
        return values.any(
                wanted.stream().<Object>map(value -> term(value.toString())).collect(Collectors.toSet())::contains);
    }

    @Override
    public Query matching(AutomatonQuery pattern) {
        Predicate<BytesRef> fits = acceptor(pattern);
        return values.any(key -> fits.test((BytesRef) key));
    }
}
