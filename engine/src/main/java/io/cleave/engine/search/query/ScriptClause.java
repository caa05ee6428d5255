package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.DocumentScript;
import io.cleave.engine.script.Script;
import io.cleave.engine.support.json.Options;
import org.apache.lucene.search.Query;

/** The {@code script} query, which matches the documents for which a script gives true. */
record ScriptClause(Script script) implements Clause {
    static Clause read(Options options) {
        return new ScriptClause(Script.parse(options.required("script")).checkedFor(DocumentScript.class));
    }

    @Override
    public Query build(QueryContext context) {
        return DocumentScript.matching(script.requireSource(), context.mapping());
    }
}
