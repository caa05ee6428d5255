package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedField;
import org.apache.lucene.search.MatchNoDocsQuery;
import org.apache.lucene.search.Query;

/** A query on one field, which matches nothing where that is not mapped. */
interface FieldClause extends Clause {
    String field();

    Query build(MappedField mapped, QueryContext context);

    @Override
    default Query build(QueryContext context) {
        MappedField mapped = context.searchable(field());
        return mapped == null ? MatchNoDocsQuery.INSTANCE : build(mapped, context);
    }
}
