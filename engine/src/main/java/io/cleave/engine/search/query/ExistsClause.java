package io.cleave.engine.search.query;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.support.json.Options;
import java.util.List;
import org.apache.lucene.search.ConstantScoreQuery;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;

/** The {@code exists} query. */
record ExistsClause(String name) implements Clause {
    static Clause read(Options options) {
        return new ExistsClause(options.requiredString("field"));
    }

    @Override
    public Query build(QueryContext context) {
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
