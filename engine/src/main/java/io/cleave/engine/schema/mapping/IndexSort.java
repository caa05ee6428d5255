package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.SortField;
import org.apache.lucene.search.SortedNumericSelector;
import org.apache.lucene.search.SortedNumericSortField;
import org.apache.lucene.search.SortedSetSelector;
import org.apache.lucene.search.SortedSetSortField;
import org.jspecify.annotations.Nullable;

/** The order in which a collection's segments keep their documents. A search in that order stops at its first page. */
public final class IndexSort {
    public static final String FIELD = "index.sort.field";
    private static final String ORDER = "index.sort.order";
    private static final String MODE = "index.sort.mode";
    private static final String MISSING = "index.sort.missing";

    public static final List<String> SETTINGS = List.of(FIELD, ORDER, MODE, MISSING);

    private static final int MAX_FIELDS = 64;

    private IndexSort() {}

    /** Null if the settings ask for none. Segments record it, so the same settings must give the same sort for good. */
    public static @Nullable Sort of(Map<String, Object> settings, Mapping mapping) {
        List<Object> fields = Options.asList(settings.get(FIELD));
        if (fields.size() > MAX_FIELDS) {
            throw Options.illegal("[%s] may name at most %d fields".formatted(FIELD, MAX_FIELDS));
        }
        List<String> orders = each(settings, ORDER, fields.size(), "asc", "desc");
        List<String> modes = each(settings, MODE, fields.size(), "min", "max");
        List<String> missing = each(settings, MISSING, fields.size(), "_last", "_first");
        SortField[] sort = new SortField[fields.size()];
        for (int i = 0; i < sort.length; i++) {
            boolean descending = orders.get(i).equals("desc");
            sort[i] = on(
                    field(fields.get(i).toString(), mapping),
                    descending,
                    settings.containsKey(MODE) ? modes.get(i).equals("max") : descending,
                    missing.get(i).equals("_first") != descending);
        }
        return sort.length == 0 ? null : new Sort(sort);
    }

    /** One of two choices for each field, by default the first. */
    private static List<String> each(
            Map<String, Object> settings, String name, int fields, String usual, String other) {
        if (!settings.containsKey(name)) {
            return Collections.nCopies(fields, usual);
        }
        List<String> given = Options.asList(settings.get(name)).stream()
                .map(value -> value.toString().toLowerCase(Locale.ROOT))
                .toList();
        if (given.size() != fields) {
            throw Options.illegal("[%s] has %d values, and [%s] has %d".formatted(name, given.size(), FIELD, fields));
        }
        if (!List.of(usual, other).containsAll(given)) {
            throw Options.illegal("[%s] takes [%s] or [%s], not %s".formatted(name, usual, other, given));
        }
        return given;
    }

    private static MappedField field(String name, Mapping mapping) {
        if (!(mapping.property(name) instanceof MappedField field)) {
            throw Options.illegal("unknown index sort field:[%s]".formatted(name));
        }
        if (!field.can(Ability.SORT)
                || !field.hasDocValues()
                || !field.exactly().storesValues()
                || mapping.levelOf(name).nested()) {
            throw Options.illegal(
                    "invalid index sort field:[%s]: it must be sortable, have doc values, and lie outside nested objects"
                            .formatted(name));
        }
        return field.exactly();
    }

    private static SortField on(MappedField field, boolean descending, boolean greatest, boolean missingIsLow) {
        ValueFormat format = field.format(null, ZoneOffset.UTC, 0);
        if (format.kind() == ValueFormat.Kind.BYTES) {
            return new SortedSetSortField(
                    field.name(),
                    descending,
                    greatest ? SortedSetSelector.Type.MAX : SortedSetSelector.Type.MIN,
                    missingIsLow ? SortField.STRING_FIRST : SortField.STRING_LAST);
        }
        return new SortedNumericSortField(
                field.name(),
                SortField.Type.LONG,
                descending,
                greatest ? SortedNumericSelector.Type.MAX : SortedNumericSelector.Type.MIN,
                format.encode(missingIsLow ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY));
    }
}
