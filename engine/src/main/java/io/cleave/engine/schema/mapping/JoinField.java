package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Indexable;
import io.cleave.engine.support.json.Options;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.search.Query;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The relation of a document, such as question or answer, and the id of its parent. */
final class JoinField extends KeywordField implements Joining {
    private final Map<String, String> parents = new HashMap<>();

    JoinField(FieldSpec spec) {
        super(spec);
        Options relations = spec.options().object("relations");
        for (String parent : relations.keys()) {
            for (String child : relations.strings(parent)) {
                if (parents.put(child, parent) != null) {
                    throw Options.illegal("[%s] cannot have multiple parents".formatted(child));
                }
            }
        }
    }

    @Override
    public boolean takesWholeValues() {
        return true;
    }

    @Override
    void addWhole(Object json, List<IndexableField> document, Surroundings around) {
        List<Object> values = StructuredField.each(json);
        if (values.isEmpty()) {
            return;
        }
        Options options = Options.of(
                name(), values.getFirst() instanceof Map ? values.getFirst() : Map.of("name", values.getFirst()));
        String relation = options.requiredString("name");
        String parent = parents.get(relation);
        if (values.size() > 1 || (parent == null && !isParent(relation))) {
            throw Options.illegal("unknown join name [%.100s], or more than one".formatted(relation));
        }
        add(relation, document);
        if (parent != null) {
            BytesRef id = new BytesRef(options.requiredString("parent"));
            if (id.length > IndexWriter.MAX_TERM_LENGTH) {
                throw Indexable.immenseTerm();
            }
            document.add(new Value.Exact(parentIds(parent), MetadataFields.KEYWORD, id, null));
            around.requireRouting().run();
        }
        options.done();
    }

    @Override
    public @Nullable String parentOf(String relation) {
        return parents.get(relation);
    }

    @Override
    public boolean isParent(String relation) {
        return parents.containsValue(relation);
    }

    @Override
    public Query documentsOf(String relation) {
        return termQuery(relation, 0);
    }

    @Override
    public String parentIds(String parentRelation) {
        return name() + BEFORE_RELATION + parentRelation;
    }
}
