package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.support.json.Options;
import io.cleave.model.definition.MappingLimit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.lucene.search.join.BitSetProducer;
import org.apache.lucene.search.join.QueryBitSetProducer;

/** Turns the JSON of one mapping into its objects and fields, within the limits that the settings give. */
final class MappingCompiler {
    private final Map<String, Object> settings;
    private final Analysis analysis;
    private final int maxFields;
    private final NavigableMap<String, Property> properties = new TreeMap<>();
    private final Map<String, Map<String, Object>> definitions = new HashMap<>();
    private final Map<String, BitSetProducer> levels = new HashMap<>();

    private MappingCompiler(Map<String, Object> settings, Analysis analysis) {
        this.settings = settings;
        this.analysis = analysis;
        maxFields = allowed(MappingLimit.TOTAL_FIELDS);
    }

    /** The JSON must be in normal form. */
    static CompiledMapping compile(Map<String, Object> settings, Analysis analysis, Map<String, Object> json) {
        return new MappingCompiler(settings, analysis).compile(json);
    }

    private CompiledMapping compile(Map<String, Object> json) {
        IndexMode mode = IndexMode.of(settings);
        Options options = new Options("mappings", json, ErrorCode.MAPPER_PARSING);
        DynamicFields dynamicFields = new DynamicFields(options);
        Options routing = options.object("_routing");
        boolean requiresRouting = routing.flag("required", false);
        routing.done();
        Options source = options.object("_source");
        boolean showsSource = source.flag("enabled", true);
        List<String> sourceIncludes = source.strings("includes");
        List<String> sourceExcludes = source.strings("excludes");
        source.done();
        options.acceptHints("_meta");
        Map<String, Object> runtimeJson = options.object(RuntimeFields.KEY).entries();
        MappedObject root = object("", false, options, MappedObject.Dynamic.TRUE, 1);
        enforce("nested fields", levels.size() - 1, MappingLimit.NESTED_FIELDS);
        return new CompiledMapping(
                settings,
                mode,
                analysis,
                json,
                dynamicFields,
                requiresRouting,
                showsSource,
                sourceIncludes,
                sourceExcludes,
                runtimeJson,
                root,
                properties,
                definitions,
                levels,
                maxFields,
                allowed(MappingLimit.NESTED_OBJECTS));
    }

    private MappedObject object(
            String name, boolean nested, Options options, MappedObject.Dynamic inherited, int depth) {
        enforce("mapping depth", depth, MappingLimit.DEPTH);
        MappedObject object = MappedObject.read(name, nested, options, inherited);
        if (nested || name.isEmpty()) {
            levels.put(name, new QueryBitSetProducer(object.documents()));
        }
        options.object("properties").entries().forEach((key, value) -> {
            String path = object.pathOf(key);
            if (Mapping.isMetadata(path)) {
                throw options.refusal("cannot define [%s], which is a metadata field".formatted(path));
            }
            Map<String, Object> definition = MappingJson.entries(path, value);
            Options child = new Options(path, definition, ErrorCode.MAPPER_PARSING);
            Property property = MappingJson.isObject(definition)
                    ? object(path, "nested".equals(child.string("type")), child, object.dynamic(), depth + 1)
                    : field(path, child);
            object.properties().put(key, register(property, definition));
        });
        options.done();
        return object;
    }

    private MappedField field(String name, Options options) {
        MappedField field =
                FieldTypes.create(new FieldSpec(name, options.requiredString("type"), options, analysis, settings));
        field.impliedFields()
                .forEach(implied -> field.multiFields().add(register(implied, Map.of("type", implied.type()))));
        options.object("fields").entries().forEach((key, value) -> {
            String path = name + "." + key;
            MappedField multiField = field(path, new Options(path, value, ErrorCode.MAPPER_PARSING));
            if (!multiField.copyTo().isEmpty() || !multiField.multiFields().isEmpty()) {
                throw options.refusal("cannot have [copy_to] or [fields] in its multi-field [%s]".formatted(key));
            }
            field.multiFields().add(register(multiField, MappingJson.entries(path, value)));
        });
        options.done();
        if (field.nullValue() != null) {
            field.add(field.nullValue(), new ArrayList<>());
        }
        return field;
    }

    private <P extends Property> P register(P property, Map<String, Object> definition) {
        if (properties.put(property.name(), property) != null) {
            throw Options.illegal("Field [%s] is defined more than once".formatted(property.name()));
        }
        definitions.put(property.name(), definition);
        if (properties.size() > maxFields) {
            throw tooManyFields(maxFields);
        }
        return property;
    }

    static CleaveException tooManyFields(int maxFields) {
        return Options.illegal("Limit of total fields [%d] has been exceeded: see [index.mapping.total_fields.limit]"
                .formatted(maxFields));
    }

    private void enforce(String what, int value, MappingLimit most) {
        if (value > allowed(most)) {
            throw Options.illegal(
                    "Limit of %s [%d] has been exceeded: see [%s]".formatted(what, allowed(most), most.setting()));
        }
    }

    private int allowed(MappingLimit limit) {
        return limit(settings, limit.setting(), limit.byDefault());
    }

    static int limit(Map<String, Object> settings, String setting, int fallback) {
        Object value = settings.get(setting);
        return value == null
                ? fallback
                : new Options("settings", Map.of(setting, value), ErrorCode.ILLEGAL_ARGUMENT)
                        .integer(setting, fallback, 0, Integer.MAX_VALUE);
    }
}
