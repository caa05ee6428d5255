package io.cleave.engine.search.query;

import io.cleave.engine.schema.mapping.MappedObject;
import java.util.List;
import org.apache.lucene.search.Query;

/**
 * A {@code nested} query that asks for its {@code inner_hits}.
 *
 * @param children matches the nested documents
 * @param options the value of {@code inner_hits}
 * @param within those of the same kind that it holds
 */
public record InnerQuery(MappedObject level, Query children, Object options, List<InnerQuery> within) {}
