package io.cleave.engine.search.query;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.mapping.Bounds;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.time.DateMath;
import java.util.List;
import java.util.Map;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.automaton.Automata;
import org.jspecify.annotations.Nullable;

/** Queries for values as they are, without analysis. */
final class ExactQueries {
    private ExactQueries() {}

    static Query term(MappedField field, Options options, QueryContext context) {
        Object value = options.requiredScalar("value");
        if (options.flag("case_insensitive", false)) {
            return PatternQueries.matching(
                    PatternQueries.termField(field, "case-insensitive term"),
                    Automata.makeCaseInsensitiveString(value.toString()),
                    value.toString());
        }
        return field.termQuery(value, context.now());
    }

    static Query terms(Options options, QueryContext context) {
        Options common = options.split("boost", "_name");
        String name = options.soleKey("field");
        if (!(options.take(name) instanceof List<?> given)) {
            throw options.refusal("needs an array of values for [%s]; a look-up is not supported".formatted(name));
        }
        int limit = context.mapping().limit("index.max_terms_count", 65_536);
        if (given.size() > limit) {
            throw Options.illegal(
                    "The number of terms [%d] used in the Terms Query request has exceeded the allowed maximum of [%d]: see [index.max_terms_count]"
                            .formatted(given.size(), limit));
        }
        List<Object> values = Options.of("terms", Map.of(name, given)).scalars(name);
        MappedField field = context.searchable(name);
        return context.finish(
                field == null ? MatchNoDocsQuery.INSTANCE : field.termsQuery(values, context.now()), common);
    }

    static Query ids(Options options, QueryContext context) {
        return requireNonNull(context.searchable(MetaFields.KEY)).termsQuery(options.scalars("values"), context.now());
    }

    static Query range(MappedField field, Options options, QueryContext context) {
        boolean includesLower = options.flag("include_lower", true) && !options.has("gt");
        boolean includesUpper = options.flag("include_upper", true) && !options.has("lt");
        Object lower = end(options, "from", "gte", "gt");
        Object upper = end(options, "to", "lte", "lt");
        options.oneOf("relation", "intersects");
        Bounds bounds = new Bounds(
                lower,
                includesLower || lower == null,
                upper,
                includesUpper || upper == null,
                options.string("format"),
                DateMath.zone(options),
                context.now());
        return lower == null && upper == null ? new ConstantScoreQuery(field.existsQuery()) : field.rangeQuery(bounds);
    }

    private static @Nullable Object end(Options options, String... spellings) {
        Object end = null;
        for (String spelling : spellings) {
            end = options.has(spelling) ? options.scalar(spelling) : end;
        }
        return end;
    }

    static Query exists(Options options, QueryContext context) {
        return exists(options.requiredString("field"), context);
    }

    static Query exists(String name, QueryContext context) {
        if (Mapping.isMetadata(name)) {
            return new ConstantScoreQuery(
                    requireNonNull(context.searchable(name)).existsQuery());
        }
        Mapping mapping = context.mapping();
        List<MappedField> fields =
                mapping.fieldsMatching(mapping.property(name) instanceof MappedObject ? name + ".*" : name);
        return fields.isEmpty()
                ? MatchNoDocsQuery.INSTANCE
                : new ConstantScoreQuery(QueryContext.anyOf(
                        fields.stream().map(MappedField::existsQuery).toList()));
    }
}
