package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.analysis.Indexable;
import io.cleave.engine.schema.analysis.StandardTerms;
import io.cleave.engine.schema.format.SourceGaps;
import io.cleave.engine.schema.format.ValueForm;
import java.io.Reader;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.document.FeatureField;
import org.apache.lucene.document.InvertableType;
import org.apache.lucene.document.StoredValue;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.IndexableFieldType;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** One value as Lucene takes it: less to allocate and check than Lucene's own field classes. */
sealed interface Value extends IndexableField permits Value.Exact, Value.Kept, Value.Text, WildcardField.LongValues {
    @Override
    default @Nullable TokenStream tokenStream(Analyzer analyzer, TokenStream reuse) {
        return null;
    }

    @Override
    default @Nullable BytesRef binaryValue() {
        return null;
    }

    @Override
    default @Nullable String stringValue() {
        return null;
    }

    @Override
    default @Nullable Reader readerValue() {
        return null;
    }

    @Override
    default @Nullable Number numericValue() {
        return null;
    }

    @Override
    default @Nullable StoredValue storedValue() {
        return null;
    }

    @Override
    default InvertableType invertableType() {
        return InvertableType.BINARY;
    }

    /** A term that only marks its document. */
    static Value marker(String field, String term) {
        return new Exact(field, StringField.TYPE_NOT_STORED, new BytesRef(term), null);
    }

    /** Notes that a value of the field was passed over. */
    static Value ignored(String field) {
        return new Exact(MappedField.IGNORED, MetadataFields.KEYWORD, new BytesRef(field), null);
    }

    /** The bytes are the term or the point, and the doc value too unless there is a number. */
    record Exact(
            String name,
            IndexableFieldType fieldType,
            BytesRef binaryValue,
            @Nullable Long numericValue) implements Value {}

    /** An exact value that the stored source leaves out. */
    record Kept(
            String name,
            IndexableFieldType fieldType,
            BytesRef binaryValue,
            @Nullable Long numericValue,
            SourceGaps.Place place)
            implements Value, SourceGaps.Placed {
        /** Finds, among the fields that one scalar has just added to a document, one that can stand in for it. */
        static void among(List<IndexableField> added, BytesRef source, int start) {
            for (int i = 0; i < added.size(); i++) {
                if (added.get(i) instanceof Exact value) {
                    SourceGaps.Place place = ValueForm.find(value, source, start);
                    if (place != null) {
                        added.set(
                                i, new Kept(value.name, value.fieldType, value.binaryValue, value.numericValue, place));
                        return;
                    }
                }
            }
        }
    }

    /** It brings its analyser, which is thus the one of the mapping that parsed it. */
    record Text(String name, IndexableFieldType fieldType, String stringValue, Analyzer analyzer) implements Value {
        @Override
        public InvertableType invertableType() {
            return InvertableType.TOKEN_STREAM;
        }

        @Override
        public TokenStream tokenStream(Analyzer ofWriter, TokenStream reuse) {
            return Analysis.STANDARD.equals(analyzer)
                    ? StandardTerms.of(stringValue, reuse)
                    : new Indexable(analyzer.tokenStream(name, stringValue));
        }
    }

    /** Whether Lucene takes no second value of this field in a document. */
    static boolean isOnlyOne(IndexableField field) {
        return field instanceof FeatureField
                || field.fieldType().vectorDimension() > 0
                || switch (field.fieldType().docValuesType()) {
                    case BINARY, NUMERIC, SORTED -> true;
                    case NONE, SORTED_NUMERIC, SORTED_SET -> false;
                };
    }
}
