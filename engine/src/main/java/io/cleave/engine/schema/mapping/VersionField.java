package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.index.DocValuesType;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.Terms;
import org.apache.lucene.search.AutomatonQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermInSetQuery;
import org.apache.lucene.search.TermRangeQuery;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** A keyword that sorts by the rules of semantic versions. Texts that are not versions come after all that are. */
final class VersionField extends TermField {
    private static final Pattern VERSION = Pattern.compile(
            "((?:0|[1-9]\\d*+)(?:\\.(?:0|[1-9]\\d*+))*+)(?:-([0-9A-Za-z.-]++))?(?:\\+[0-9A-Za-z.-]++)?");
    private static final int LONGEST = 1000;
    private static final ValueFormat FORMAT = ValueFormat.encoded(VersionField::encode, VersionField::decode);

    private final FieldType schema = exactSchema(DocValuesType.SORTED_SET);

    VersionField(FieldSpec spec) {
        super(spec, true);
    }

    /** A key to sort by, a zero, and the text. In the key, a number follows its length, and a release follows its pre-releases. */
    private static BytesRef encode(String text) {
        if (text.length() > LONGEST) {
            throw Options.illegal("a version may have at most %d characters".formatted(LONGEST));
        }
        Matcher version = VERSION.matcher(text);
        String key = !version.matches()
                ? "\uFFFD"
                : keyOf(version.group(1)) + (version.group(2) == null ? "\2" : "\1" + keyOf(version.group(2)));
        return new BytesRef(key + '\0' + text);
    }

    private static String keyOf(String dotted) {
        return Stream.of(dotted.split("\\.", -1))
                .map(part -> part.matches("\\d+") ? "\3" + (char) part.length() + part : "\4" + part)
                .collect(Collectors.joining());
    }

    private static String decode(BytesRef term) {
        String text = term.utf8ToString();
        return text.substring(text.indexOf('\0') + 1);
    }

    @Override
    void add(String value, List<IndexableField> document) {
        emit(new Value.Exact(name(), schema, encode(value), null), document);
    }

    @Override
    public boolean hasPlainTerms() {
        return false;
    }

    @Override
    public BytesRef indexedAs(BytesRef term) {
        return encode(term.utf8ToString());
    }

    @Override
    public Query termQuery(Object value, long now) {
        return termsQuery(List.of(value), now);
    }

    @Override
    public Query termsQuery(List<Object> values, long now) {
        return new TermInSetQuery(
                multiTermRewrite(),
                name(),
                values.stream().map(value -> encode(value.toString())).toList());
    }

    @Override
    public Query rangeQuery(Bounds bounds) {
        return new TermRangeQuery(
                name(),
                bounds.lower() == null ? null : encode(bounds.lower().toString()),
                bounds.upper() == null ? null : encode(bounds.upper().toString()),
                bounds.includesLower(),
                bounds.includesUpper(),
                multiTermRewrite());
    }

    @Override
    public Query matching(AutomatonQuery pattern) {
        Predicate<BytesRef> fits = acceptor(pattern);
        return new TermSelection(
                pattern, multiTermRewrite(), Terms::iterator, term -> fits.test(new BytesRef(decode(term))));
    }

    @Override
    public ValueFormat format(@Nullable String pattern, ZoneId zone, long now) {
        return FORMAT.withPattern(pattern);
    }
}
