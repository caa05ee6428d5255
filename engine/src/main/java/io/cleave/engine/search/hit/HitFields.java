package io.cleave.engine.search.hit;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.schema.format.Stamp;
import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.mapping.Ability;
import io.cleave.engine.schema.mapping.MappedField;
import io.cleave.engine.schema.mapping.MappedObject;
import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.MetadataFields;
import io.cleave.engine.schema.mapping.ValueFormat;
import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.schema.source.SourceValues;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.search.segment.View;
import io.cleave.engine.support.json.Json;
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
    private final Mapping mapping;
    private final SourceValues stored;
    private final ScriptedFields scripted;
    private final SourceFilter shown;
    private final SourceFields fromSource;
    private final List<String> unmapped;
    private final List<SourceValues.Wanted> fromDocValues;

    HitFields(HitContent content, @Nullable String collapsedOn, MappedObject level, QueryContext context, View view) {
        this.view = view;
        index = context.index();
        Stream.concat(content.fields().stream(), content.docValueFields().stream())
                .filter(field -> Mapping.isMetadata(field.pattern()))
                .forEach(this::addMetadata);
        mapping = context.mapping();
        scripted = new ScriptedFields(content.scriptFields(), mapping);
        List<HitContent.Field> columns = new ArrayList<>(content.docValueFields());
        if (collapsedOn != null) {
            columns.add(new HitContent.Field(collapsedOn));
        }
        fromDocValues = scripted.take(resolve(
                columns,
                context,
                (field, named) -> field.can(Ability.LOCATE)
                        || (named ? field.require(Ability.AGGREGATE) : field).can(Ability.AGGREGATE)));
        int limit = mapping.limit("index.max_docvalue_fields_search", 100);
        if (fromDocValues.size() > limit) {
            throw Options.illegal(
                    "Trying to retrieve too many docvalue_fields. Must be less than or equal to: [%d] but was [%d]. This limit can be set by changing the [index.max_docvalue_fields_search] index level setting."
                            .formatted(limit, fromDocValues.size()));
        }
        stored = SourceValues.stored(mapping, content.storedFields());
        Map<String, SourceValues.Wanted> wanted = new LinkedHashMap<>();
        scripted.take(resolve(content.fields(), context, (field, _) -> field.can(Ability.FETCH)))
                .forEach(field -> wanted.put(field.name(), field));
        shown = content.fields().isEmpty() ? SourceFilter.ALL : SourceFilter.ALL.within(mapping);
        fromSource = new SourceFields(mapping, mapping.levelOf(level.name()), wanted.values());
        unmapped = content.fields().stream()
                .filter(HitContent.Field::unmapped)
                .map(HitContent.Field::pattern)
                .toList();
    }

    private void addMetadata(HitContent.Field field) {
        if (MetadataFields.named(field.pattern(), index) == null || field.format() != null) {
            throw Options.illegal("the metadata field [%s] cannot be fetched%s"
                    .formatted(field.pattern(), field.format() == null ? "" : " with a [format]"));
        }
        metadata.add(field.pattern());
    }

    /** The {@code wanted} is told whether the field was named, and not just matched by a pattern. */
    private static List<SourceValues.Wanted> resolve(
            List<HitContent.Field> requests, QueryContext context, BiPredicate<MappedField, Boolean> wanted) {
        List<SourceValues.Wanted> fields = new ArrayList<>();
        for (HitContent.Field request : requests) {
            context.mapping().byName(request.pattern()).forEach((name, field) -> {
                SourceValues.chargeValue(0);
                if (wanted.test(field, !Glob.isPattern(request.pattern()))) {
                    fields.add(new SourceValues.Wanted(
                            name,
                            field.exactly(),
                            field.exactly().format(request.format(), ZoneOffset.UTC, context.now())));
                }
            });
        }
        return fields;
    }

    /** The root is the document of the segment that holds a nested hit, or else the hit itself. */
    Map<String, List<Object>> read(int doc, int root, StoredDocument document, BytesRef source) throws IOException {
        Map<String, List<Object>> fields = stored.read(source);
        BytesRef filtered = shown.apply(source);
        fields.putAll(fromSource.read(filtered));
        scripted.read(view.leafOf(doc).reader(), doc - view.leafOf(doc).docBase, fields);
        if (!unmapped.isEmpty()) {
            SourceFields.addUnmapped(Json.read(filtered), "", unmapped, mapping, fields);
        }
        for (String name : metadata) {
            Stamp stamp = Stamp.read(view.leafOf(doc).reader(), root);
            Object value = switch (name) {
                case MetadataFields.INDEX -> index;
                case MetadataFields.ROUTING -> document.routing();
                case MappedField.IGNORED -> ignored(view.leafOf(doc).reader(), root);
                case MetaFields.SEQ_NO -> stamp.seqNo();
                case MetaFields.VERSION -> stamp.version();
                case MetaFields.TERM -> stamp.term();
                default -> document.id();
            };
            if (!Options.asList(value).isEmpty()) {
                fields.put(name, Options.asList(value));
            }
        }
        for (SourceValues.Wanted wanted : fromDocValues) {
            LeafReaderContext leaf = view.leafOf(doc);
            List<Object> values = docValues(wanted, wanted.field().valuesIn(leaf.reader()), doc - leaf.docBase);
            if (!values.isEmpty()) {
                fields.put(wanted.name(), values);
            }
        }
        return fields;
    }

    /** The fields of which a value was malformed or too long. */
    static List<Object> ignored(LeafReader segment, int doc) throws IOException {
        return segment.getFieldInfos().fieldInfo(MappedField.IGNORED) == null
                ? List.of()
                : docValues(
                        new SourceValues.Wanted(
                                MappedField.IGNORED,
                                requireNonNull(MetadataFields.named(MappedField.IGNORED, "")),
                                ValueFormat.TEXT),
                        segment,
                        doc);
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
                long value = numbers.nextValue();
                SourceValues.chargeValue(Long.BYTES);
                Number key = (Number) format.decode(value);
                shown.add(
                        format.equals(ValueFormat.BOOLEAN)
                                ? (Object) (value != 0)
                                : format.printer() == null ? wanted.field().showKey(key) : format.show(key));
            }
        }
        return shown;
    }
}
