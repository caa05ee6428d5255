package io.cleave.engine.search.aggregation.composite;

import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.search.aggregation.histogram.Grid;
import io.cleave.engine.search.aggregation.terms.GeoCells;
import io.cleave.engine.search.aggregation.tree.Scope;
import io.cleave.engine.search.aggregation.tree.Spec;
import io.cleave.engine.search.aggregation.values.Series;
import io.cleave.engine.search.aggregation.values.Values;
import io.cleave.engine.search.segment.Keys;
import io.cleave.engine.search.segment.Rows;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** One part of the key of a composite aggregation: the values of a field, or the cells of a histogram. */
record CompositeSource(
        String name,
        Values values,
        @Nullable Grid grid,
        @Nullable GeoCells tiles,
        boolean descending,
        boolean keepsMissing,
        boolean missingFirst,
        boolean formatted) {
    static CompositeSource parse(Object json, Spec composite) {
        Options named = Options.of("sources", json);
        String name = named.soleKey("name");
        Options typed = named.object(name);
        String type = typed.soleKey("type of source");
        if (!Set.of("terms", "histogram", "date_histogram", "geotile_grid").contains(type)) {
            throw typed.refusal("does not support the source [%s]".formatted(type));
        }
        Options options = typed.object(type);
        Spec spec = composite.part(type, options);
        boolean formatted = options.has("format");
        GeoCells tiles = type.equals("geotile_grid") ? new GeoCells(spec) : null;
        Values values = tiles != null
                ? tiles.points()
                : type.equals("terms") ? Values.parse(spec, "string") : Grid.values(spec);
        boolean descending = options.oneOf("order", "asc", "desc").equals("desc");
        String missingOrder = options.oneOf("missing_order", "default", "first", "last");
        CompositeSource source = new CompositeSource(
                name,
                values,
                type.endsWith("histogram") ? Grid.parse(spec, values) : null,
                tiles,
                descending,
                options.flag("missing_bucket", false),
                missingOrder.equals("default") ? !descending : missingOrder.equals("first"),
                formatted);
        options.done();
        return source;
    }

    Series open(Scope scope) throws IOException {
        return tiles == null ? values.open(scope) : tiles.cells(scope);
    }

    /** Makes the values of some rows into what the keys are made of. */
    Consumer<Rows> newRounder() {
        GeoCells cells = tiles;
        if (cells == null) {
            return grid == null ? _ -> {} : grid.newRounder(values);
        }
        return rows -> {
            int kept = 0;
            for (int row = 0; row < rows.size; row++) {
                rows.set(kept, rows.docs[row], rows.buckets[row], rows.values[row]);
                kept += cells.keeps(rows.values[row]) ? 1 : 0;
            }
            rows.size = kept;
        };
    }

    int compare(@Nullable Object left, @Nullable Object right) {
        return Keys.compare(left, right, descending, missingFirst);
    }

    /** The key of a value in {@code after}. */
    @Nullable
    Object parseKey(@Nullable Object given) {
        if (tiles != null && given != null) {
            return tiles.tileNamed(given.toString());
        }
        // A number is a key as it was shown, except that a date with a format is shown in that.
        boolean plain = given instanceof Number
                && values.format().kind() != ValueFormat.Kind.BYTES
                && !(formatted && values.field() != null && values.field().isDate());
        return given == null
                ? null
                : plain
                        ? given instanceof Integer small ? (Object) small.longValue() : given
                        : values.format().parse(given);
    }

    @Nullable
    Object show(@Nullable Object key) {
        if (tiles != null && key != null) {
            return tiles.name((Long) key);
        }
        if (key != null && values.format().equals(ValueFormat.BOOLEAN)) {
            return !key.equals(0L);
        }
        return key != null && (formatted || key instanceof BytesRef)
                ? values.format().show(key)
                : key;
    }
}
