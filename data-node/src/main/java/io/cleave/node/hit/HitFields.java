package io.cleave.node.hit;

import io.cleave.model.text.Glob;
import io.cleave.node.dsl.Options;
import io.cleave.node.mapping.MappedField;
import io.cleave.node.mapping.Mapping;
import io.cleave.node.mapping.ValueFormat;
import io.cleave.node.query.QueryContext;
import io.cleave.node.segment.Column;
import io.cleave.node.segment.View;
import io.cleave.node.source.SourceValues;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SortedNumericDocValues;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** The {@code fields} of a hit: from its source, from its doc values, and the value that it was collapsed on. */
final class HitFields {
    private final View view;
    private final SourceValues fromSource;
    private final List<SourceValues.Wanted> fromDocValues;

    HitFields(HitContent content, @Nullable String collapsedOn, QueryContext context, View view) {
        this.view = view;
        Mapping mapping = context.mapping();
        List<HitContent.Field> columns = new ArrayList<>(content.docValueFields());
        if (collapsedOn != null) {
            columns.add(new HitContent.Field(collapsedOn, null));
        }
        fromDocValues = resolve(
                columns,
                context,
                (field, named) -> named ? Column.requireDocValues(field).hasDocValues() : field.hasDocValues());
        int limit = mapping.limit("index.max_docvalue_fields_search", 100);
        if (fromDocValues.size() > limit) {
            throw Options.illegal(
                    "Trying to retrieve too many docvalue_fields. Must be less than or equal to: [%d] but was [%d]. This limit can be set by changing the [index.max_docvalue_fields_search] index level setting."
                            .formatted(limit, fromDocValues.size()));
        }
        Map<String, SourceValues.Wanted> wanted = new LinkedHashMap<>();
        resolve(
                        content.storedFields().stream()
                                .map(name -> new HitContent.Field(name, null))
                                .toList(),
                        context,
                        (field, _) -> field.isStored())
                .forEach(stored -> wanted.put(stored.field().name(), stored));
        resolve(content.fields(), context, (field, named) -> isFlat(field, named, mapping))
                .forEach(field -> wanted.put(field.field().name(), field));
        fromSource = new SourceValues(mapping, wanted.values());
    }

    private static boolean isFlat(MappedField field, boolean named, Mapping mapping) {
        boolean nested = mapping.levelOf(field.name()).nested();
        if (nested && named) {
            throw Options.illegal("[fields] does not support the nested field [%s]: filter [_source] instead"
                    .formatted(field.name()));
        }
        return !nested;
    }

    /** The {@code wanted} is told whether the field was named, and not just matched by a pattern. */
    private static List<SourceValues.Wanted> resolve(
            List<HitContent.Field> requests, QueryContext context, BiPredicate<MappedField, Boolean> wanted) {
        List<SourceValues.Wanted> fields = new ArrayList<>();
        for (HitContent.Field request : requests) {
            for (MappedField field : context.mapping().fieldsMatching(request.pattern())) {
                SourceValues.chargeValue(0);
                if (wanted.test(field, !Glob.isPattern(request.pattern()))) {
                    fields.add(new SourceValues.Wanted(
                            field, field.format(request.format(), ZoneOffset.UTC, context.now())));
                }
            }
        }
        return fields;
    }

    Map<String, List<Object>> read(int doc, BytesRef source) throws IOException {
        Map<String, List<Object>> fields = fromSource.read(source);
        for (SourceValues.Wanted wanted : fromDocValues) {
            LeafReaderContext leaf = view.leafOf(doc);
            List<Object> values = docValues(wanted, leaf.reader(), doc - leaf.docBase);
            if (!values.isEmpty()) {
                fields.put(wanted.field().name(), values);
            }
        }
        return fields;
    }

    private static List<Object> docValues(SourceValues.Wanted wanted, LeafReader segment, int doc) throws IOException {
        ValueFormat format = wanted.format();
        List<Object> shown = new ArrayList<>();
        if (format.kind() == ValueFormat.Kind.BYTES) {
            SortedSetDocValues terms =
                    DocValues.getSortedSet(segment, wanted.field().name());
            for (int left = terms.advanceExact(doc) ? terms.docValueCount() : 0; left > 0; left--) {
                BytesRef term = terms.lookupOrd(terms.nextOrd());
                SourceValues.chargeValue(term.length);
                shown.add(format.show(term));
            }
        } else {
            SortedNumericDocValues numbers =
                    DocValues.getSortedNumeric(segment, wanted.field().name());
            for (int left = numbers.advanceExact(doc) ? numbers.docValueCount() : 0; left > 0; left--) {
                long stored = numbers.nextValue();
                SourceValues.chargeValue(Long.BYTES);
                shown.add(
                        format.equals(ValueFormat.BOOLEAN)
                                ? (Object) (stored != 0)
                                : format.show(format.decode(stored)));
            }
        }
        return shown;
    }
}
