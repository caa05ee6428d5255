package io.cleave.node.aggregation;

import io.cleave.node.dsl.Options;
import io.cleave.node.mapping.ValueFormat;
import io.cleave.node.segment.Column;
import io.cleave.node.segment.Keys;
import io.cleave.node.segment.Rows;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** One part of the key of a composite aggregation: the values of a field, or the cells of a histogram. */
record CompositeSource(
        String name,
        Values values,
        @Nullable Grid grid,
        boolean descending,
        boolean keepsMissing,
        boolean missingFirst,
        boolean formatted) {
    static CompositeSource parse(Object json, Spec composite) {
        Options named = Options.of("sources", json);
        String name = named.soleKey("name");
        Options typed = named.object(name);
        String type = typed.soleKey("type of source");
        if (!Set.of("terms", "histogram", "date_histogram").contains(type)) {
            throw typed.refusal("does not support the source [%s]".formatted(type));
        }
        Options options = typed.object(type);
        Spec spec = new Spec(type, options, composite.children(), composite.fields(), composite.now());
        boolean formatted = options.has("format");
        Values values = type.equals("terms") ? Values.parse(spec, "string") : Grid.values(spec);
        boolean descending = options.oneOf("order", "asc", "desc").equals("desc");
        String missingOrder = options.oneOf("missing_order", "default", "first", "last");
        CompositeSource source = new CompositeSource(
                name,
                values,
                type.equals("terms") ? null : Grid.parse(spec, values),
                descending,
                options.flag("missing_bucket", false),
                missingOrder.equals("default") ? !descending : missingOrder.equals("first"),
                formatted);
        options.done();
        return source;
    }

    int compare(@Nullable Object left, @Nullable Object right) {
        return Keys.compare(left, right, descending, missingFirst);
    }

    /** The key of a value in {@code after}. */
    @Nullable
    Object parseKey(@Nullable Object given) {
        boolean plain = given instanceof Number && values.format().kind() != ValueFormat.Kind.BYTES;
        return given == null
                ? null
                : plain
                        ? given instanceof Integer small ? (Object) small.longValue() : given
                        : values.format().parse(given);
    }

    @Nullable
    Object show(@Nullable Object key) {
        if (key != null && values.format().equals(ValueFormat.BOOLEAN)) {
            return !key.equals(0L);
        }
        return key != null && (formatted || key instanceof BytesRef)
                ? values.format().show(key)
                : key;
    }

    /**
     * The source on one view. Its <em>marks</em> are keys that are quick to get and sort as the keys do: a term's mark is
     * its ordinal, and a number is its own.
     */
    final class Reader {
        private final Column column;
        private final Consumer<Rows> rounder;
        private final Rows read;

        Reader(Scope scope) throws IOException {
            column = values.open(scope);
            rounder = grid == null ? _ -> {} : grid.newRounder(values);
            read = scope.newRows();
        }

        Column.Cursor open(LeafReaderContext leaf) throws IOException {
            return column.open(leaf);
        }

        /** The distinct marks of a single document. */
        List<@Nullable Object> marks(Column.Cursor cursor, Rows doc) throws IOException {
            cursor.read(doc, read);
            rounder.accept(read);
            List<@Nullable Object> marks = new ArrayList<>(1);
            for (int row = 0; row < read.size; row++) {
                long value = read.values[row];
                if (row == 0 || value != read.values[row - 1]) {
                    marks.add(grid != null ? grid.start(value) : values.format().decode(value));
                }
            }
            if (marks.isEmpty() && keepsMissing) {
                marks.add(null);
            }
            return marks;
        }

        /** A term that no document has falls between two ordinals. */
        @Nullable
        Object markOf(@Nullable Object key) throws IOException {
            if (!(key instanceof BytesRef)) {
                return key;
            }
            long ordinal = column.search(key);
            return ordinal >= 0 ? (Object) ordinal : (Object) (-1.5 - (double) ordinal);
        }

        @Nullable
        Object keyOf(@Nullable Object mark) throws IOException {
            return mark instanceof Long ordinal && values.format().kind() == ValueFormat.Kind.BYTES
                    ? column.key(ordinal)
                    : mark;
        }
    }
}
