package io.cleave.engine.search.query;

import com.dynatrace.hash4j.hashing.Hashing;
import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.format.RoutingHashes;
import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.support.json.Options;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.queries.function.FunctionMatchQuery;
import org.apache.lucene.search.Query;

/** One of the {@code max} disjoint parts of a scroll or a point in time. A document is in the same one in any layout. */
public record Slice(int id, int max, String field) implements Clause {
    public static Slice read(Options options) {
        int max = options.integer("max", 0, 2, Integer.MAX_VALUE);
        int id = options.integer("id", -1, 0, max - 1);
        if (max == 0 || id < 0) {
            throw options.refusal("requires [id] and [max]");
        }
        Slice slice = new Slice(id, max, options.string("field", MetaFields.KEY));
        options.done();
        return slice;
    }

    public Clause of(Clause query) {
        return BoolClause.filtered(query, List.of(this));
    }

    @Override
    public Query build(QueryContext context) {
        int limit = context.mapping().limit("index.max_slices_per_scroll", 1024);
        if (max > limit) {
            throw Options.illegal(
                    "The number of slices [%d] is too large. It must be less than [%d]. This limit can be set by changing the [index.max_slices_per_scroll] index level setting."
                            .formatted(max, limit));
        }
        MappedField mapped = context.mapping().field(field);
        if (!field.equals(MetaFields.KEY)
                && (mapped == null
                        || mapped.require(Ability.SORT)
                                        .format(null, ZoneOffset.UTC, 0)
                                        .kind()
                                == ValueFormat.Kind.BYTES)) {
            throw Options.illegal(
                    "the [field] of a slice must be [_id], a number or a date, and [%s] is not".formatted(field));
        }
        return new FunctionMatchQuery(
                FunctionScore.ofVisible(
                        segment -> {
                            if (mapped == null) {
                                RoutingHashes hashes = new RoutingHashes(segment);
                                return doc -> sliceOf(hashes.of(doc));
                            }
                            SortedNumericDocValues values =
                                    DocValues.getSortedNumeric(mapped.valuesIn(segment), mapped.name());
                            return doc -> values.advanceExact(doc) ? sliceOf(values.nextValue()) : 0;
                        },
                        context),
                slice -> slice == id);
    }

    private int sliceOf(long value) {
        return Math.floorMod(Hashing.komihash5_0().hashLongToLong(value), max);
    }
}
