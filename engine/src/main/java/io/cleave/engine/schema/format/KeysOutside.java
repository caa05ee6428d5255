package io.cleave.engine.schema.format;

import io.cleave.model.hash.HashRange;
import java.io.IOException;
import org.apache.lucene.document.NumericDocValuesField;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.FilteredTermsEnum;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.MultiTermQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.QueryVisitor;
import org.apache.lucene.util.AttributeSource;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The Lucene documents whose keys lie outside a range. Doc values tell all but those at an end that cuts a routing value. */
public final class KeysOutside extends MultiTermQuery {
    private final HashRange range;

    private KeysOutside(HashRange range) {
        super(MetaFields.KEY, CONSTANT_SCORE_REWRITE);
        this.range = range;
    }

    /** Together these find every document outside the range, nested ones included. */
    public static Query[] of(HashRange range) {
        Query below = NumericDocValuesField.newSlowRangeQuery(MetaFields.HASH, Long.MIN_VALUE, range.min() - 1L);
        Query above = NumericDocValuesField.newSlowRangeQuery(MetaFields.HASH, range.max() + 1L, Long.MAX_VALUE);
        Query byIds = new ScanQuery("ids outside " + range, segment -> {
            NumericDocValues serials = DocValues.getNumeric(segment, IdColumns.SERIAL);
            RoutingHashes hashes = new RoutingHashes(segment);
            return new ScanQuery.Scan(serials, () -> !range.reaches(hashes.of(serials.docID())));
        });
        return range.cutsValue()
                ? new Query[] {below, above, byIds, new KeysOutside(range)}
                : new Query[] {below, above, byIds};
    }

    @Override
    protected TermsEnum getTermsEnum(Terms terms, AttributeSource attributes) throws IOException {
        return new FilteredTermsEnum(terms.iterator(), false) {
            @Override
            protected AcceptStatus accept(BytesRef term) {
                Key key = Key.of(term);
                boolean atAnEnd = key.hash() == range.min() || key.hash() == range.max();
                return atAnEnd && !key.isIn(range) ? AcceptStatus.YES : AcceptStatus.NO;
            }
        };
    }

    @Override
    public void visit(QueryVisitor visitor) {
        visitor.visitLeaf(this);
    }

    @Override
    public String toString(String field) {
        return "outside " + range;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KeysOutside query && range.equals(query.range);
    }

    @Override
    public int hashCode() {
        return range.hashCode();
    }
}
