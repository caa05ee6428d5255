package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.apache.lucene.search.join.BitSetProducer;

/**
 * What a mapping's JSON and its collection's settings compile to. The runtime fields stay JSON, since a search can add to them.
 *
 * @param properties every object and field, by its full name
 * @param definitions the JSON of each property, by its full name
 * @param levels the Lucene documents of the root and of each nested object, by its full name
 */
record CompiledMapping(
        Map<String, Object> settings,
        IndexMode mode,
        Analysis analysis,
        Map<String, Object> json,
        DynamicFields dynamicFields,
        boolean requiresRouting,
        boolean showsSource,
        List<String> sourceIncludes,
        List<String> sourceExcludes,
        Map<String, Object> runtimeJson,
        MappedObject root,
        NavigableMap<String, Property> properties,
        Map<String, Map<String, Object>> definitions,
        Map<String, BitSetProducer> levels,
        int maxFields,
        int maxNestedDocuments) {}
