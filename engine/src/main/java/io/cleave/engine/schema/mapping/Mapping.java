package io.cleave.engine.schema.mapping;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.schema.analysis.SynonymSets;
import io.cleave.engine.schema.format.MetaFields;
import io.cleave.engine.support.json.Options;
import io.cleave.model.definition.CollectionSettings;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.text.Glob;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.lucene.search.Sort;
import org.apache.lucene.search.join.BitSetProducer;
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

    private final CompiledMapping compiled;
    private final Map<String, Object> runtimeJson;
    private final Map<String, MappedField> runtime;
    private final Mapping stored;
    private final Similarity similarity;

    /** Compiles JSON that is in normal form. */
    Mapping(Map<String, Object> settings, Analysis analysis, Map<String, Object> json) {
        compiled = MappingCompiler.compile(settings, analysis, json);
        stored = this;
        runtimeJson = compiled.runtimeJson();
        runtime = RuntimeFields.parse(runtimeJson, this);
        fields().forEach(field -> FieldReferences.check(field, this));
        similarity = Similarities.byField(this);
    }

    /** Shares everything with a mapping, but for its runtime fields. */
    private Mapping(Mapping base, Map<String, Object> runtimeJson) {
        compiled = base.compiled;
        stored = base.stored;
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
        return new Mapping(compiled.settings(), analysis(), MappingJson.merge(json(), RuntimeFields.sorted(update)));
    }

    /** The mapping of a later definition, with the same analysers unless the settings changed. */
    public Mapping next(Definition definition) {
        return new Mapping(
                definition.settings(),
                compiled.settings().equals(definition.settings())
                        ? analysis()
                        : analysis().with(definition.settings()),
                definition.mapping());
    }

    CleaveException tooManyFields() {
        return MappingCompiler.tooManyFields(maxFields());
    }

    /** A numeric setting of the collection. */
    public int limit(String setting, int fallback) {
        return MappingCompiler.limit(compiled.settings(), setting, fallback);
    }

    /** The fields that a query searches if it names none. */
    public List<String> defaultFields() {
        return Options.asList(compiled.settings().getOrDefault("index.query.default_field", "*")).stream()
                .map(Object::toString)
                .toList();
    }

    public boolean hasLenientQueryStrings() {
        return CollectionSettings.LENIENT_QUERY_STRINGS.in(compiled.settings());
    }

    public Similarity similarity() {
        return similarity;
    }

    /** The order of the documents in each segment, if the settings ask for one. It refuses settings that do not fit. */
    public @Nullable Sort sort() {
        return IndexSort.of(compiled.settings(), this);
    }

    public IndexMode mode() {
        return compiled.mode();
    }

    public Analysis analysis() {
        return compiled.analysis();
    }

    public MappedObject root() {
        return compiled.root();
    }

    /** Whether the mapping says that every write and get must give a routing value. */
    public boolean requiresRouting() {
        return compiled.requiresRouting();
    }

    /** False under {@code _source.enabled: false}. The source is stored even then, since stored fields are read from it. */
    public boolean showsSource() {
        return compiled.showsSource();
    }

    /** The parts of a source that may be shown, or none if all may. */
    public List<String> sourceIncludes() {
        return compiled.sourceIncludes();
    }

    public List<String> sourceExcludes() {
        return compiled.sourceExcludes();
    }

    /** Refuses what cannot be done without the source. */
    public void requireSource(String what, String collection) {
        if (!compiled.showsSource()) {
            throw Options.illegal("[%s] needs the _source, which is disabled in the mappings for index [%s]"
                    .formatted(what, collection));
        }
    }

    public @Nullable Property property(String name) {
        return compiled.properties().get(name);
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
        if (compiled.properties().get(name) instanceof MappedField field) {
            String target = field.aliasOf();
            return target == null ? field : indexedField(target);
        }
        MappedField holder = outermostField(name);
        return holder == null ? null : holder.below(name.substring(holder.name().length() + 1));
    }

    /** The field that this name lies below, if any. */
    private @Nullable MappedField outermostField(String name) {
        for (int dot = name.indexOf('.'); dot > 0; dot = name.indexOf('.', dot + 1)) {
            if (compiled.properties().get(name.substring(0, dot)) instanceof MappedField field
                    && (field.below(name.substring(dot + 1)) != null
                            || field.multiFields().stream()
                                    .anyMatch(inner -> inner.name().equals(name)))) {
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
        return Collections.unmodifiableCollection(compiled.properties().values());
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
                ? compiled.properties().values().stream().filter(property -> Glob.matches(pattern, property.name()))
                : Stream.ofNullable(compiled.properties().get(pattern));
        return matches.filter(MappedField.class::isInstance)
                .map(MappedField.class::cast)
                .toList();
    }

    /** A property as the mapping's JSON has it. */
    public Map<String, Object> definitionOf(Property property) {
        Map<String, Object> bare = Map.of("type", property.type());
        return property.equals(compiled.properties().get(property.name()))
                ? compiled.definitions().getOrDefault(property.name(), bare)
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
        return compiled.levels().size() > 1;
    }

    /** The nested object whose documents hold this property, or the root. */
    public MappedObject levelOf(String name) {
        for (int dot = name.lastIndexOf('.'); dot > 0; dot = name.lastIndexOf('.', dot - 1)) {
            if (compiled.properties().get(name.substring(0, dot)) instanceof MappedObject object && object.nested()) {
                return object;
            }
        }
        return compiled.root();
    }

    /** The Lucene documents of a nested object or the root, deleted ones too, cached for each segment. */
    public BitSetProducer documentsOf(MappedObject level) {
        return requireNonNull(compiled.levels().get(level.name()));
    }

    public Map<String, Object> json() {
        return compiled.json();
    }

    DynamicFields dynamicFields() {
        return compiled.dynamicFields();
    }

    int maxFields() {
        return compiled.maxFields();
    }

    int maxNestedDocuments() {
        return compiled.maxNestedDocuments();
    }

    public static boolean isMetadata(String name) {
        return RESERVED.contains(name);
    }
}
