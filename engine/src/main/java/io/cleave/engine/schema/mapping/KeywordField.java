package io.cleave.engine.schema.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.analysis.Indexable;
import io.cleave.engine.schema.analysis.SplittingAnalyzer;
import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.Set;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.index.DocValuesType;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** A string that is one term. */
class KeywordField extends TermField {
    private final FieldType schema = new FieldType(exactSchema(DocValuesType.SORTED_SET));
    private final int ignoreAbove;
    private final boolean normalizes;
    private final Analyzer analyzer;
    private final Analyzer searchAnalyzer;

    KeywordField(FieldSpec spec) {
        super(spec, true);
        Options options = spec.options();
        Object inherited = Set.of("keyword", "wildcard", "flattened").contains(type())
                ? spec.settings().get("index.mapping.ignore_above")
                : null;
        ignoreAbove = options.integer(
                "ignore_above",
                inherited == null ? Integer.MAX_VALUE : Integer.parseInt(inherited.toString()),
                0,
                Integer.MAX_VALUE);
        String normalizer = options.string("normalizer");
        normalizes = normalizer != null;
        analyzer = normalizer == null ? Analysis.KEYWORD : spec.analysis().normalizer(normalizer);
        searchAnalyzer =
                options.flag("split_queries_on_whitespace", false) ? new SplittingAnalyzer(analyzer) : analyzer;
        boolean norms = options.flag("norms", false);
        boolean counts = options.oneOf("index_options", "docs", "freqs").equals("freqs");
        if (isIndexed()) {
            schema.setOmitNorms(!norms);
            schema.setIndexOptions(counts ? IndexOptions.DOCS_AND_FREQS : IndexOptions.DOCS);
        }
        schema.freeze();
    }

    @Override
    void add(String value, List<IndexableField> document) {
        if (ignores(value)) {
            document.add(Value.ignored(name()));
        } else if (isSearchable()) {
            add(normalized(value), document);
        }
    }

    final boolean ignores(String value) {
        return value.length() > ignoreAbove;
    }

    void add(BytesRef term, List<IndexableField> document) {
        if (term.length > IndexWriter.MAX_TERM_LENGTH) {
            throw Indexable.immenseTerm();
        }
        emit(new Value.Exact(name(), schema, term, null), document);
    }

    @Override
    public BytesRef term(String value) {
        return indexedAs(normalized(value));
    }

    private BytesRef normalized(String value) {
        return normalizes ? analyzer.normalize(name(), value) : new BytesRef(value.getBytes(UTF_8));
    }

    @Override
    public @Nullable Object fromSource(String value, ValueFormat format) {
        return ignores(value) ? null : normalizes ? normalized(value).utf8ToString() : value;
    }

    @Override
    public Analyzer indexAnalyzer() {
        return analyzer;
    }

    @Override
    public Analyzer searchAnalyzer(boolean quoted) {
        return quoted ? analyzer : searchAnalyzer;
    }
}
