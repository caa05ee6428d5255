package io.cleave.engine.search.hit;

import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.MetadataFields;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.schema.source.SourceValues;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.View;
import io.cleave.engine.support.json.Options;
import io.cleave.model.text.Glob;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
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
    private final String index;
    private final Set<String> metadata = new LinkedHashSet<>();
    private final SourceValues fromSource;
    private final List<SourceValues.Wanted> fromDocValues;

    HitFields(HitContent content, @Nullable String collapsedOn, QueryContext context, View view) {
        this.view = view;
        index = context.index();
        Stream.concat(content.fields().stream(), content.docValueFields().stream())
                .filter(field -> Mapping.isMetadata(field.pattern()))
                .forEach(this::addMetadata);
        Mapping mapping = context.mapping();
        List<HitContent.Field> columns = new ArrayList<>(content.docValueFields());
        if (collapsedOn != null) {
            columns.add(new HitContent.Field(collapsedOn, null));
        }
        fromDocValues = resolve(
                columns,
                context,
                (field, named) -> (named ? field.require(Ability.AGGREGATE) : field).can(Ability.AGGREGATE));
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

    private void addMetadata(HitContent.Field field) {
        if (MetadataFields.named(field.pattern(), index) == null || field.format() != null) {
            throw Options.illegal("the metadata field [%s] cannot be fetched%s"
                    .formatted(field.pattern(), field.format() == null ? "" : " with a [format]"));
        }
        metadata.add(field.pattern());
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

    /** The root is the document of the segment that holds a nested hit, or else the hit itself. */
    Map<String, List<Object>> read(int doc, int root, StoredDocument stored, BytesRef source) throws IOException {
        Map<String, List<Object>> fields = fromSource.read(source);
        for (String name : metadata) {
            Stamp stamp = Stamp.read(view.leafOf(doc).reader(), root);
            Object value = switch (name) {
                case MetadataFields.INDEX -> index;
                case MetadataFields.ROUTING -> stored.routing();
                case MetaFields.SEQ_NO -> stamp.seqNo();
                case MetaFields.VERSION -> stamp.version();
                case MetaFields.TERM -> stamp.term();
                default -> stored.id();
            };
            if (value != null) {
                fields.put(name, List.of(value));
            }
        }
        for (SourceValues.Wanted wanted : fromDocValues) {
            LeafReaderContext leaf = view.leafOf(doc);
            List<Object> values = docValues(wanted, wanted.field().valuesIn(leaf.reader()), doc - leaf.docBase);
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
                BytesRef value = wanted.field().valueOf(term, segment, doc);
                SourceValues.chargeValue(value.length);
                shown.add(format.show(value));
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
