package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.support.json.Options;
import java.util.HashMap;
import java.util.Map;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.FieldExistsQuery;
import org.apache.lucene.search.Query;
import org.apache.lucene.search.TermQuery;

/**
 * An object in a document, or the document itself.
 *
 * @param nested whether each value is a Lucene document of its own
 * @param enabled false if its content is only kept in the source
 * @param flat whether it holds no objects, so that the names of its fields may have dots
 * @param inParent whether the document around a nested one has its fields too
 * @param inRoot the same for the root document
 */
public record MappedObject(
        String name,
        boolean nested,
        boolean enabled,
        boolean flat,
        boolean inParent,
        boolean inRoot,
        Dynamic dynamic,
        Map<String, Property> properties)
        implements Property {
    /** The term that a nested document has in this field is its object's name. */
    static final String NESTED_PATH = "_nested_path";

    /** What becomes of a property that is not mapped. */
    public enum Dynamic {
        TRUE,
        FALSE,
        STRICT,
        RUNTIME
    }

    /** It has no properties yet. */
    static MappedObject read(String name, boolean nested, Options options, Dynamic inherited) {
        return new MappedObject(
                name,
                nested,
                options.flag("enabled", true),
                !options.flag("subobjects", true),
                nested && options.flag("include_in_parent", false),
                nested && options.flag("include_in_root", false),
                options.choice("dynamic", inherited),
                new HashMap<>());
    }

    @Override
    public String type() {
        return nested ? "nested" : "object";
    }

    String pathOf(String property) {
        return name.isEmpty() ? property : name + "." + property;
    }

    /** Matches the Lucene documents of a nested object, or of the root. */
    public Query documents() {
        return nested ? new TermQuery(new Term(NESTED_PATH, name)) : new FieldExistsQuery(MetaFields.SEQ_NO);
    }

    public boolean liesWithin(MappedObject outer) {
        return outer.name.isEmpty() || name.startsWith(outer.name + ".");
    }
}
