package io.cleave.engine.schema.mapping;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.analysis.SynonymSets;
import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.support.json.Options;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.definition.MappingLimit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.text.Glob;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.join.BitSetProducer;
import org.apache.lucene.search.join.QueryBitSetProducer;
import org.apache.lucene.search.similarities.Similarity;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** One version of a collection's mapping, compiled. It is immutable. */
public final class Mapping {
    /** Names that a document or a mapping may not use at its top level. */
    static final Set<String> RESERVED = Set.of(
            MetaFields.KEY,
            MetaFields.HASH,
            MetaFields.SEQ_NO,
            MetaFields.VERSION,
            MetaFields.TERM,
            MetaFields.STORED,
            MappedObject.NESTED_PATH,
            MappedField.FIELD_NAMES,
            "_index",
            "_routing",
            MappedField.IGNORED,
            MetadataFields.DOC_COUNT);

    private final Map<String, Object> settings;
    private final IndexMode mode;
    private final Analysis analysis;
    private final Map<String, Object> json;
    private final NavigableMap<String, Property> properties;
    private final Map<String, Map<String, Object>> definitions;
    private final Map<String, BitSetProducer> levels;
    private final Map<String, Object> runtimeJson;
    private final Map<String, MappedField> runtime;
    private final Mapping stored;
    private final DynamicFields dynamicFields;
    private final MappedObject root;
    private final Similarity similarity;
    private final boolean requiresRouting;
    private final boolean showsSource;
    private final List<String> sourceIncludes;
    private final List<String> sourceExcludes;
    private final int maxFields;
    private final int maxNestedDocuments;

    /** Compiles JSON that is in normal form. */
    Mapping(Map<String, Object> settings, Analysis analysis, Map<String, Object> json) {
        this.settings = settings;
        mode = IndexMode.of(settings);
        this.analysis = analysis;
        this.json = json;
        properties = new TreeMap<>();
        definitions = new HashMap<>();
        levels = new HashMap<>();
        stored = this;
        maxFields = allowed(MappingLimit.TOTAL_FIELDS);
        maxNestedDocuments = allowed(MappingLimit.NESTED_OBJECTS);
        Options options = new Options("mappings", json, ErrorCode.MAPPER_PARSING);
        dynamicFields = new DynamicFields(options);
        Options routing = options.object("_routing");
        requiresRouting = routing.flag("required", false);
        routing.done();
        Options source = options.object("_source");
        showsSource = source.flag("enabled", true);
        sourceIncludes = source.strings("includes");
        sourceExcludes = source.strings("excludes");
        source.done();
        options.acceptHints("_meta");
        runtimeJson = options.object(RuntimeFields.KEY).entries();
        runtime = RuntimeFields.parse(runtimeJson, this);
        root = object("", false, options, MappedObject.Dynamic.TRUE, 1);
        fields().forEach(field -> FieldReferences.check(field, this));
        similarity = Similarities.byField(this);
        enforce("nested fields", levels.size() - 1, MappingLimit.NESTED_FIELDS);
    }

    /** Shares everything with a mapping, but for its runtime fields. */
    private Mapping(Mapping base, Map<String, Object> runtimeJson) {
        settings = base.settings;
        mode = base.mode;
        analysis = base.analysis;
        json = base.json;
        properties = base.properties;
        definitions = base.definitions;
        levels = base.levels;
        stored = base.stored;
        dynamicFields = base.dynamicFields;
        root = base.root;
        requiresRouting = base.requiresRouting;
        showsSource = base.showsSource;
        sourceIncludes = base.sourceIncludes;
        sourceExcludes = base.sourceExcludes;
        maxFields = base.maxFields;
        maxNestedDocuments = base.maxNestedDocuments;
        similarity = base.similarity;
        this.runtimeJson = runtimeJson;
        runtime = RuntimeFields.parse(runtimeJson, this);
    }

    /** The mapping as a search with these {@code runtime_mappings} sees it. */
    public Mapping withRuntime(Map<String, Object> fields) {
        return fields.isEmpty() ? this : new Mapping(this, RuntimeFields.merge(runtimeJson, fields));
    }

    /** The mapping without the runtime fields of a search. */
    public Mapping stored() {
        return stored;
    }

    public static Mapping of(Map<String, Object> settings, Map<String, Object> json) {
        return of(settings, json, SynonymSets.NONE);
    }

    public static Mapping of(Map<String, Object> settings, Map<String, Object> json, SynonymSets synonyms) {
        return new Mapping(settings, Analysis.of(settings, synonyms), MappingJson.merge(Map.of(), json));
    }

    /** This mapping with every field that the source would add to it. */
    public Mapping extendedFor(BytesRef source) {
        Mapping mapping = this;
        while (true) {
            Map<String, Object> unmapped =
                    DocumentParser.parse(mapping, source, false).unmapped();
            if (unmapped.isEmpty()) {
                return mapping;
            }
            mapping = mapping.extendedBy(Map.of("properties", unmapped));
        }
    }

    public Mapping extendedBy(Map<String, Object> update) {
        return new Mapping(settings, analysis, MappingJson.merge(json, RuntimeFields.sorted(update)));
    }

    /** The mapping of a later definition, with the same analysers unless the settings changed. */
    public Mapping next(Definition definition) {
        return new Mapping(
                definition.settings(),
                settings.equals(definition.settings()) ? analysis : analysis.with(definition.settings()),
                definition.mapping());
    }

    private MappedObject object(
            String name, boolean nested, Options options, MappedObject.Dynamic inherited, int depth) {
        enforce("mapping depth", depth, MappingLimit.DEPTH);
        MappedObject object = new MappedObject(
                name, nested, options.flag("enabled", true), options.choice("dynamic", inherited), new HashMap<>());
        if (nested || name.isEmpty()) {
            levels.put(name, new QueryBitSetProducer(object.documents()));
        }
        options.object("properties").entries().forEach((key, value) -> {
            String path = object.pathOf(key);
            if (RESERVED.contains(path)) {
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
        properties.put(property.name(), property);
        definitions.put(property.name(), definition);
        if (properties.size() > maxFields) {
            throw tooManyFields();
        }
        return property;
    }

    CleaveException tooManyFields() {
        return Options.illegal("Limit of total fields [%d] has been exceeded: see [index.mapping.total_fields.limit]"
                .formatted(maxFields));
    }

    private int allowed(MappingLimit limit) {
        return limit(limit.setting(), limit.byDefault());
    }

    private void enforce(String what, int value, MappingLimit most) {
        if (value > allowed(most)) {
            throw Options.illegal(
                    "Limit of %s [%d] has been exceeded: see [%s]".formatted(what, allowed(most), most.setting()));
        }
    }

    /** A numeric setting of the collection. */
    public int limit(String setting, int fallback) {
        Object value = settings.get(setting);
        return value == null
                ? fallback
                : new Options("settings", Map.of(setting, value), ErrorCode.ILLEGAL_ARGUMENT)
                        .integer(setting, fallback, 0, Integer.MAX_VALUE);
    }

    /** The fields that a query searches if it names none. */
    public List<String> defaultFields() {
        return Options.asList(settings.getOrDefault("index.query.default_field", "*")).stream()
                .map(Object::toString)
                .toList();
    }

    public boolean hasLenientQueryStrings() {
        return CollectionSettings.LENIENT_QUERY_STRINGS.in(settings);
    }

    public Similarity similarity() {
        return similarity;
    }

    /** The order of the documents in each segment, if the settings ask for one. It refuses settings that do not fit. */
    public @Nullable Sort sort() {
        return IndexSort.of(settings, this);
    }

    IndexMode mode() {
        return mode;
    }

    public Analysis analysis() {
        return analysis;
    }

    public MappedObject root() {
        return root;
    }

    /** Whether the mapping says that every write and get must give a routing value. */
    public boolean requiresRouting() {
        return requiresRouting;
    }

    /** False under {@code _source.enabled: false}. The source is stored even then, since stored fields are read from it. */
    public boolean showsSource() {
        return showsSource;
    }

    /** The parts of a source that may be shown, or none if all may. */
    public List<String> sourceIncludes() {
        return sourceIncludes;
    }

    public List<String> sourceExcludes() {
        return sourceExcludes;
    }

    /** Refuses what cannot be done without the source. */
    public void requireSource(String what, String collection) {
        if (!showsSource) {
            throw Options.illegal("[%s] needs the _source, which is disabled in the mappings for index [%s]"
                    .formatted(what, collection));
        }
    }

    public @Nullable Property property(String name) {
        return properties.get(name);
    }

    /** The field that a search reaches under this name, which may be that of an alias. */
    public @Nullable MappedField field(String name) {
        return isRuntime(name) ? runtime.get(name) : indexedField(name);
    }

    boolean isRuntime(String name) {
        return runtime.containsKey(name);
    }

    public Set<String> runtimeNames() {
        return runtime.keySet();
    }

    /** The same, where no runtime field hides it. */
    @Nullable
    MappedField indexedField(String name) {
        if (properties.get(name) instanceof MappedField field) {
            return field instanceof AliasField alias ? indexedField(alias.path()) : field;
        }
        MappedField holder = outermostField(name);
        return holder == null ? null : holder.below(name.substring(holder.name().length() + 1));
    }

    /** The field that this name lies below, if any. */
    private @Nullable MappedField outermostField(String name) {
        for (int dot = name.indexOf('.'); dot > 0; dot = name.indexOf('.', dot + 1)) {
            if (properties.get(name.substring(0, dot)) instanceof MappedField field) {
                return field;
            }
        }
        return null;
    }

    /** The field, if it is mapped and its values are terms. */
    public @Nullable TermField termField(String name) {
        MappedField field = field(name);
        return field == null || !field.hasTerms() ? null : field.terms();
    }

    public boolean isDate(String name) {
        MappedField field = field(name);
        return field != null && field.isDate();
    }

    public Collection<Property> properties() {
        return Collections.unmodifiableCollection(properties.values());
    }

    public List<MappedField> fields() {
        return declaredMatching("*");
    }

    /** The fields that a pattern reaches, by the names that it matched. */
    public Map<String, MappedField> byName(String pattern) {
        Map<String, MappedField> reached = new LinkedHashMap<>();
        for (String name : Glob.isPattern(pattern)
                ? Stream.concat(
                                declaredMatching(pattern).stream().map(MappedField::name),
                                runtimeNames().stream().filter(name -> Glob.matches(pattern, name)))
                        .toList()
                : List.of(pattern)) {
            reached.compute(name, (_, _) -> field(name));
        }
        return reached;
    }

    public List<MappedField> fieldsMatching(String pattern) {
        return byName(pattern).values().stream().distinct().toList();
    }

    /** The fields as the mapping declares them, aliases included. */
    public List<MappedField> declaredMatching(String pattern) {
        Stream<Property> matches = Glob.isPattern(pattern)
                ? properties.values().stream().filter(property -> Glob.matches(pattern, property.name()))
                : Stream.ofNullable(properties.get(pattern));
        return matches.filter(MappedField.class::isInstance)
                .map(MappedField.class::cast)
                .toList();
    }

    /** A property as the mapping's JSON has it. */
    public Map<String, Object> definitionOf(Property property) {
        Map<String, Object> bare = Map.of("type", property.type());
        return property.equals(properties.get(property.name()))
                ? definitions.getOrDefault(property.name(), bare)
                : bare;
    }

    /** Where in a source the values of a field are: under its name or its parent field's, and in those that copy to it. */
    public List<String> sourcePathsOf(MappedField field) {
        String own = requireNonNullElse(outermostField(field.name()), field).name();
        return Stream.concat(
                        Stream.of(own),
                        fields().stream()
                                .filter(other -> other.copyTo().contains(own))
                                .map(MappedField::name))
                .toList();
    }

    /** Its one join field, if it has any. */
    public @Nullable Joining join() {
        return fields().stream()
                .filter(Joining.class::isInstance)
                .map(Joining.class::cast)
                .findAny()
                .orElse(null);
    }

    public boolean hasNested() {
        return levels.size() > 1;
    }

    /** The nested object whose documents hold this property, or the root. */
    public MappedObject levelOf(String name) {
        for (int dot = name.lastIndexOf('.'); dot > 0; dot = name.lastIndexOf('.', dot - 1)) {
            if (properties.get(name.substring(0, dot)) instanceof MappedObject object && object.nested()) {
                return object;
            }
        }
        return root;
    }

    /** The Lucene documents of a nested object or the root, deleted ones too, cached for each segment. */
    public BitSetProducer documentsOf(MappedObject level) {
        return requireNonNull(levels.get(level.name()));
    }

    public Map<String, Object> json() {
        return json;
    }

    DynamicFields dynamicFields() {
        return dynamicFields;
    }

    int maxFields() {
        return maxFields;
    }

    int maxNestedDocuments() {
        return maxNestedDocuments;
    }

    public static boolean isMetadata(String name) {
        return RESERVED.contains(name);
    }
}
